// Generated. To bring it up to date: scripts/dev run python -m scripts.typescript_client

export interface paths {
    "/v1/recall": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Recall
         * @description The context for a reply to the query, within the token budget.
         */
        post: operations["recall"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/recall/stream": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Recall Stream
         * @description The same recall, step by step.
         *
         *     The events are `persona` (`{"text"}`), then `headers`, each `body` and `hop` (`{"hits"}`), and last `done` (what
         *     `POST /v1/recall` gives) or `error` (an error's body).
         */
        post: operations["recall_stream"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/recall/{recall_id}/used": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Report Used
         * @description Report which hits of a recent recall the reply made use of. A hit counts once, however often it is reported.
         */
        post: operations["report_used"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/turns": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Turns
         * @description Store messages. The very next request can recall them; facts, scenes and the persona follow in a job.
         */
        post: operations["add_turns"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/turns/lookup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Look Up Turns
         * @description What `stratamem import` asks before it stores: which sessions and messages the space has, or has forgotten.
         */
        post: operations["look_up_turns"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/session/commit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Commit Session
         * @description Run every layer now, and store the session's summary. `GET /v1/session` has it once the job is done.
         */
        post: operations["commit_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Session
         * @description A session, with the summary that its last commit stored.
         */
        get: operations["get_session"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Failed Jobs
         * @description One page of the tenant's jobs, or of one user's: by default those that failed.
         */
        get: operations["list_failed_jobs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{job_id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retry Job
         * @description Run a failed job's turns through the layers again. Any other job is left as it is.
         */
        post: operations["retry_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{job_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Job
         * @description The state of a job.
         */
        get: operations["get_job"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/memories": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Memories
         * @description One page of a space's memories. Send `next_cursor` back as `cursor` for the next.
         */
        get: operations["list_memories"];
        put?: never;
        /**
         * Write Memory
         * @description Store a note as it is given.
         */
        post: operations["write_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/memories/{memory_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Memory
         * @description One memory, with its history.
         */
        get: operations["get_memory"];
        put?: never;
        post?: never;
        /**
         * Delete Memory
         * @description Forget one memory, with all that was derived from it alone.
         */
        delete: operations["delete_memory"];
        options?: never;
        head?: never;
        /**
         * Update Memory
         * @description Change the given fields, and leave the others. `user_id` may be in the body or in the query.
         */
        patch: operations["update_memory"];
        trace?: never;
    };
    "/v1/memories/{memory_id}/release": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Release Memory
         * @description Let a memory that the guard holds into recall. Facts and the persona follow in a job.
         */
        post: operations["release_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/persona": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Persona
         * @description Who the user is and what must always be respected.
         */
        get: operations["get_persona"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/persona/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Persona Versions
         * @description The persona as it has stood, newest first.
         */
        get: operations["list_persona_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/forget": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Forget
         * @description Erase a memory, a session, a speaker or the whole space. It cannot be read from the moment this answers.
         */
        post: operations["forget"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/entities": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Entities
         * @description One page of a space's entities. Send `next_cursor` back as `cursor` until it is null: a page may be short.
         */
        get: operations["list_entities"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/graph": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Graph
         * @description An entity's neighbours, relations and facts. Outdated ones are marked, or with `as_of` left out.
         */
        get: operations["get_graph"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/key": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Scope
         * @description The key's tenant, and what it may do there.
         */
        get: operations["get_scope"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tenant": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Tenant
         * @description The key's tenant: its settings, and what it has asked of the LLM.
         */
        get: operations["get_tenant"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Update Tenant
         * @description Change the given settings, and leave the others.
         */
        patch: operations["update_tenant"];
        trace?: never;
    };
    "/v1/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Users
         * @description One page of the tenant's users that have any memory.
         */
        get: operations["list_users"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/merge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Merge Users
         * @description Move all of a user's memory to the user `into`. Its facts and persona follow in a job of that user.
         */
        post: operations["merge_users"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/reread": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reread
         * @description Extract a user's facts again from their stored turns, in a job. Notes, edits and erasures stay.
         */
        post: operations["reread"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sessions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Sessions
         * @description One page of a user's sessions.
         */
        get: operations["list_sessions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Export Space
         * @description All that a space holds, with history, sources and relations.
         */
        get: operations["export_space"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Import Space
         * @description Store an archive, which may be gzipped. A new space becomes just what was exported; any other is added to.
         */
        post: operations["import_space"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Keys
         * @description One page of keys, with the revoked and the expired.
         */
        get: operations["list_keys"];
        put?: never;
        /**
         * Create Key
         * @description Make a key. Its `secret` is in this answer and nowhere else.
         */
        post: operations["create_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/keys/{key_id}/rotate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Rotate Key
         * @description Make a key with the same scope and expiry, and end the old one.
         */
        post: operations["rotate_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/keys/{key_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Revoke Key
         * @description Refuse the key from the next request on.
         */
        delete: operations["revoke_key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/tenants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Tenants
         * @description One page of the tenants' names. For operators.
         */
        get: operations["list_tenants"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/tenant": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Report Tenant
         * @description What a tenant stores and spends, and the limits and retention times that hold for it.
         */
        get: operations["report_tenant"];
        put?: never;
        /**
         * Set Tenant
         * @description Create a tenant, or set its limits and retention times. For operators.
         */
        post: operations["set_tenant"];
        /**
         * Delete Tenant
         * @description Revoke a tenant's keys, and erase its memories, settings, usage and audit log. For operators.
         */
        delete: operations["delete_tenant"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Audit
         * @description One page of who changed or erased what, newest first.
         */
        get: operations["list_audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Liveness
         * @description Whether the process answers. The store is not asked.
         */
        get: operations["liveness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Readiness
         * @description Whether the store answers, and what it is working without.
         */
        get: operations["readiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Metrics
         * @description The metrics, in Prometheus's text format. Series that name a tenant need its key, or an operator's.
         */
        get: operations["metrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * Added
         * @description The receipt for stored turns.
         */
        Added: {
            /** Job Id */
            job_id: string;
            /**
             * Turn Ids
             * @description The turns that hold these messages, whether stored now or before.
             */
            turn_ids: string[];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "done" | "failed";
            /**
             * Stored
             * @description How many of them this request stored.
             */
            stored: number;
            /**
             * Held
             * @description Those of `turn_ids` that the guard holds back.
             * @default []
             */
            held?: string[];
            /**
             * Redacted
             * @description How many of the messages had a secret taken out.
             * @default 0
             */
            redacted?: number;
            /**
             * Left Out
             * @description How many of the messages no turn holds, by the reason: `off_record`, `excluded`, `empty`, `forgotten` or `maybe_forgotten`. With `turn_ids`, they add up to the messages that were sent.
             * @default {}
             */
            left_out?: {
                [key: string]: number;
            };
            /** Error */
            error?: string | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /**
         * AuditEntry
         * @description Who changed or erased what.
         */
        AuditEntry: {
            /** Id */
            id: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Actor
             * @description A key's id, `local` for a caller that opened the store itself, or `retention`.
             */
            actor: string;
            /** Action */
            action: string;
            /**
             * User Id
             * @description Null once that user has been erased.
             */
            user_id?: string | null;
            /**
             * Target
             * @description The id of a memory, a session, a job or a key.
             */
            target?: string | null;
            /**
             * Details
             * @description Counts, and the names of changed fields.
             * @default {}
             */
            details?: {
                [key: string]: unknown;
            };
        };
        /**
         * AuditPage
         * @description One page of an audit log.
         */
        AuditPage: {
            /** Items */
            items: components["schemas"]["AuditEntry"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * Change
         * @description One step in a memory's history.
         */
        Change: {
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Action
             * @description `added`, `repeated`, `updated`, `superseded` or `edited`.
             */
            action: string;
            /** Reason */
            reason: string;
            /**
             * Text
             * @description The wording that this step gave the memory, if it gave one.
             */
            text?: string | null;
        };
        /**
         * Entity
         * @description Someone or something that a fact names.
         */
        Entity: {
            /** Name */
            name: string;
            /** Type */
            type: string;
            /**
             * Aliases
             * @description Its other names.
             * @default []
             */
            aliases?: string[];
        };
        /**
         * EntityPage
         * @description One page of a space's entities.
         */
        EntityPage: {
            /** Items */
            items: components["schemas"]["GraphEntity"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * Forgotten
         * @description How many memories a forget removed, by layer.
         */
        Forgotten: {
            /** Removed */
            removed: {
                [key: string]: number;
            };
        };
        /**
         * Graph
         * @description An entity's neighbourhood. Relations call each entity by its `name`.
         */
        Graph: {
            entity: components["schemas"]["GraphEntity"];
            /** Neighbours */
            neighbours: components["schemas"]["GraphEntity"][];
            /** Relations */
            relations: components["schemas"]["Relation"][];
            /** Facts */
            facts: components["schemas"]["MemoryItem"][];
            /**
             * Truncated
             * @description Whether there was more than the limits allow.
             * @default false
             */
            truncated?: boolean;
        };
        /**
         * GraphEntity
         * @description An entity as all of a space's facts have it.
         */
        GraphEntity: {
            /** Name */
            name: string;
            /** Type */
            type: string;
            /**
             * Aliases
             * @description Its other names.
             * @default []
             */
            aliases?: string[];
            /**
             * Fact Count
             * @description How many facts name it, superseded ones too.
             */
            fact_count: number;
        };
        /**
         * Health
         * @description Whether the store answers, and what it is working without.
         */
        Health: {
            /**
             * Status
             * @default ok
             * @constant
             */
            status?: "ok";
            /**
             * Degraded
             * @default []
             */
            degraded?: string[];
            /**
             * Causes
             * @description Why `reader` is in `degraded`, under that name.
             * @default {}
             */
            causes?: {
                [key: string]: string;
            };
        };
        /**
         * Hit
         * @description A recalled memory. `text` is the part that is in the context, or null when only the header fitted.
         */
        Hit: {
            /** Id */
            id: string;
            /**
             * Layer
             * @enum {string}
             */
            layer: "turn" | "fact" | "scene" | "persona";
            /** Kind */
            kind: string;
            /** Summary */
            summary: string;
            /** Text */
            text: string | null;
            /**
             * At
             * Format: date-time
             * @description When it was said.
             */
            at: string;
            /** Speaker */
            speaker?: string | null;
            /** Role */
            role?: ("user" | "assistant" | "system" | "developer" | "tool") | null;
            /** Session Id */
            session_id?: string | null;
            /** Agent Id */
            agent_id?: string | null;
            /**
             * Tags
             * @default []
             */
            tags?: string[];
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Status
             * @default active
             * @enum {string}
             */
            status?: "active" | "superseded";
            /**
             * Confidence
             * @default 1
             */
            confidence?: number;
            /**
             * Date
             * @description The day, month, year or `from/to` range that a fact speaks of.
             */
            date?: string | null;
            /** Valid From */
            valid_from?: string | null;
            /** Valid To */
            valid_to?: string | null;
            /** Superseded By */
            superseded_by?: string | null;
            /**
             * Maybe Changed By
             * @description Later facts that may have changed this one.
             * @default []
             */
            maybe_changed_by?: string[];
            /**
             * Expires At
             * @description When it will be forgotten.
             */
            expires_at?: string | null;
            /**
             * Held
             * @description Why the guard holds it back: `override`, `extraction` or `tools`.
             */
            held?: string | null;
            /**
             * Entities
             * @default []
             */
            entities?: components["schemas"]["Entity"][];
            /**
             * Relations
             * @description Triples, and ids of related memories in the same space.
             * @default []
             */
            relations?: (string | components["schemas"]["Triple"])[];
            /**
             * Sources
             * @default []
             */
            sources?: components["schemas"]["Source"][];
            /**
             * Source Count
             * @default 0
             */
            source_count?: number;
            /**
             * History
             * @description Filled when one memory is read, written or changed.
             * @default []
             */
            history?: components["schemas"]["Change"][];
            /**
             * User Id
             * @description The space that it came from.
             */
            user_id: string;
            /** Score */
            score: number;
            /**
             * Truncated
             * @default false
             */
            truncated?: boolean;
            /**
             * Explain
             * @description The score in parts, which add up to it.
             */
            explain?: {
                [key: string]: number;
            } | null;
        };
        /**
         * Imported
         * @description What an archive brought into a space.
         */
        Imported: {
            /**
             * Stored
             * @description How many of its memories were stored, by layer.
             */
            stored: {
                [key: string]: number;
            };
            /**
             * Forgotten
             * @description How many of its turns and notes stay out, since the space has forgotten them.
             * @default 0
             */
            forgotten?: number;
            /**
             * Exact
             * @description The space was new, so it is now as the archive had it. Otherwise it was added to.
             */
            exact: boolean;
            /** @description Ends when all of it is indexed and distilled. */
            job: components["schemas"]["Job"];
        };
        /**
         * Job
         * @description The work of taking one request's turns through every layer.
         */
        Job: {
            /** Id */
            id: string;
            /** User Id */
            user_id: string;
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "done" | "failed";
            /** Error */
            error?: string | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
            /** Created At */
            created_at?: string | null;
            /**
             * Turns
             * @description How many new turns it brought.
             * @default 0
             */
            turns?: number;
        };
        /**
         * JobPage
         * @description One page of a tenant's jobs.
         */
        JobPage: {
            /** Items */
            items: components["schemas"]["Job"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * Key
         * @description An API key. Only its hash is stored.
         */
        Key: {
            /**
             * Id
             * @description The key's first 12 characters.
             */
            id: string;
            /**
             * Secret
             * @description The key itself, given once: when it is made.
             */
            secret?: string | null;
            /** Tenant */
            tenant: string | null;
            /**
             * Access
             * @enum {string}
             */
            access: "read" | "write" | "admin" | "operator";
            /** Name */
            name?: string | null;
            /** User Id */
            user_id?: string | null;
            /**
             * Teams
             * @default []
             */
            teams?: string[];
            /**
             * Read Teams
             * @default []
             */
            read_teams?: string[];
            /**
             * Status
             * @enum {string}
             */
            status: "active" | "expired" | "revoked";
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at?: string | null;
            /** Revoked At */
            revoked_at?: string | null;
        };
        /**
         * KeyPage
         * @description One page of keys.
         */
        KeyPage: {
            /** Items */
            items: components["schemas"]["Key"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * KnownMessage
         * @description A message that a session has had. A forgotten one has no turn.
         */
        KnownMessage: {
            /** Position */
            position: number;
            /** Fingerprint */
            fingerprint: string;
            /** Turn Id */
            turn_id: string | null;
            /** Role */
            role: string | null;
            /** Message Id */
            message_id: string | null;
            /**
             * At
             * @description In microseconds since 1970.
             */
            at: number | null;
            /**
             * Cut
             * @description Some of its words were forgotten.
             */
            cut: boolean;
            /**
             * Blind
             * @description It lost words in another store, so no fingerprint tells it.
             */
            blind: boolean;
            /**
             * Remains
             * @description The text of a blind message that lost only some.
             */
            remains: string | null;
        };
        /**
         * LlmUsage
         * @description Answered requests and their tokens: the server's counts, or the built-in count where it gave none.
         */
        LlmUsage: {
            /**
             * Requests
             * @default 0
             */
            requests?: number;
            /**
             * Input Tokens
             * @default 0
             */
            input_tokens?: number;
            /**
             * Output Tokens
             * @default 0
             */
            output_tokens?: number;
        };
        /**
         * Lookup
         * @description What the space knows of them.
         */
        Lookup: {
            /**
             * Session Ids
             * @description Those that have a turn, or had one.
             */
            session_ids: string[];
            /**
             * Note Versions
             * @description Those that were forgotten.
             */
            note_versions: string[];
            /**
             * Known
             * @description The whole session, in order.
             */
            known: components["schemas"]["KnownMessage"][];
            /**
             * Fingerprints
             * @description Those of each message. One that would be left out has none.
             */
            fingerprints: string[][];
        };
        /**
         * MemoryItem
         * @description A turn, fact, scene or persona.
         */
        MemoryItem: {
            /** Id */
            id: string;
            /**
             * Layer
             * @enum {string}
             */
            layer: "turn" | "fact" | "scene" | "persona";
            /** Kind */
            kind: string;
            /** Summary */
            summary: string;
            /** Text */
            text: string | null;
            /**
             * At
             * Format: date-time
             * @description When it was said.
             */
            at: string;
            /** Speaker */
            speaker?: string | null;
            /** Role */
            role?: ("user" | "assistant" | "system" | "developer" | "tool") | null;
            /** Session Id */
            session_id?: string | null;
            /** Agent Id */
            agent_id?: string | null;
            /**
             * Tags
             * @default []
             */
            tags?: string[];
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Status
             * @default active
             * @enum {string}
             */
            status?: "active" | "superseded";
            /**
             * Confidence
             * @default 1
             */
            confidence?: number;
            /**
             * Date
             * @description The day, month, year or `from/to` range that a fact speaks of.
             */
            date?: string | null;
            /** Valid From */
            valid_from?: string | null;
            /** Valid To */
            valid_to?: string | null;
            /** Superseded By */
            superseded_by?: string | null;
            /**
             * Maybe Changed By
             * @description Later facts that may have changed this one.
             * @default []
             */
            maybe_changed_by?: string[];
            /**
             * Expires At
             * @description When it will be forgotten.
             */
            expires_at?: string | null;
            /**
             * Held
             * @description Why the guard holds it back: `override`, `extraction` or `tools`.
             */
            held?: string | null;
            /**
             * Entities
             * @default []
             */
            entities?: components["schemas"]["Entity"][];
            /**
             * Relations
             * @description Triples, and ids of related memories in the same space.
             * @default []
             */
            relations?: (string | components["schemas"]["Triple"])[];
            /**
             * Sources
             * @default []
             */
            sources?: components["schemas"]["Source"][];
            /**
             * Source Count
             * @default 0
             */
            source_count?: number;
            /**
             * History
             * @description Filled when one memory is read, written or changed.
             * @default []
             */
            history?: components["schemas"]["Change"][];
        };
        /**
         * Page
         * @description One page of a listing.
         */
        Page: {
            /** Items */
            items: components["schemas"]["MemoryItem"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * Persona
         * @description Who the user is and what must always be respected. The text is empty until a fact belongs in it.
         */
        Persona: {
            /**
             * Text
             * @default
             */
            text?: string;
            /**
             * Sources
             * @default []
             */
            sources?: components["schemas"]["Source"][];
            /**
             * Source Count
             * @default 0
             */
            source_count?: number;
            /**
             * Lines
             * @default []
             */
            lines?: components["schemas"]["PersonaLine"][];
            /**
             * Version
             * @description Rises whenever its lines change.
             * @default 0
             */
            version?: number;
            /** Written At */
            written_at?: string | null;
        };
        /**
         * PersonaLine
         * @description One line of the persona, with what it rests on.
         */
        PersonaLine: {
            /**
             * Section
             * @description `constraints`, `identity`, `preferences` or `work`.
             */
            section: string;
            /** Text */
            text: string;
            /** Fact Ids */
            fact_ids: string[];
            /** Sources */
            sources: components["schemas"]["Source"][];
        };
        /**
         * PersonaVersions
         * @description The persona as it has stood, newest first.
         */
        PersonaVersions: {
            /** Items */
            items: components["schemas"]["Persona"][];
        };
        /**
         * Recall
         * @description The context for one reply, and the memories in it.
         */
        Recall: {
            /** Recall Id */
            recall_id: string;
            /** Context */
            context: string;
            /** Tokens */
            tokens: number;
            /** Hits */
            hits: components["schemas"]["Hit"][];
            /**
             * Degraded
             * @description The parts that were missing, such as `vector`.
             * @default []
             */
            degraded?: string[];
        };
        /**
         * Relation
         * @description A triple over one unbroken stretch of time, with the facts that state it.
         */
        Relation: {
            /** Subject */
            subject: string;
            /** Predicate */
            predicate: string;
            /** Object */
            object: string;
            /**
             * Status
             * @enum {string}
             */
            status: "active" | "superseded";
            /**
             * Valid From
             * Format: date-time
             */
            valid_from: string;
            /** Valid To */
            valid_to?: string | null;
            /** Fact Ids */
            fact_ids: string[];
        };
        /**
         * Scope
         * @description What the caller may do.
         */
        Scope: {
            /** Tenant */
            tenant: string;
            /**
             * Access
             * @enum {string}
             */
            access: "read" | "write" | "admin";
            /**
             * User Id
             * @description The user that its key is bound to, if any.
             */
            user_id?: string | null;
            /**
             * Teams
             * @default []
             */
            teams?: string[];
            /**
             * Read Teams
             * @description More spaces that it may read, and not change.
             * @default []
             */
            read_teams?: string[];
        };
        /**
         * Session
         * @description One conversation. It has a summary once it has been committed.
         */
        Session: {
            /** Session Id */
            session_id: string;
            /** Turn Count */
            turn_count: number;
            /** Summary */
            summary?: string | null;
            /** Committed At */
            committed_at?: string | null;
            /**
             * Sources
             * @description The latest of the turns that the summary stands for.
             * @default []
             */
            sources?: components["schemas"]["Source"][];
            /**
             * Source Count
             * @default 0
             */
            source_count?: number;
        };
        /**
         * SessionInfo
         * @description A session in a listing.
         */
        SessionInfo: {
            /** Session Id */
            session_id: string;
            /** Turn Count */
            turn_count: number;
            /**
             * First At
             * Format: date-time
             */
            first_at: string;
            /**
             * Last At
             * Format: date-time
             */
            last_at: string;
        };
        /**
         * SessionPage
         * @description One page of a user's sessions.
         */
        SessionPage: {
            /** Items */
            items: components["schemas"]["SessionInfo"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * Source
         * @description A turn that a memory came from.
         */
        Source: {
            /** Turn Id */
            turn_id: string;
            /** Session Id */
            session_id: string;
            /** Message Id */
            message_id?: string | null;
        };
        /**
         * Tenant
         * @description A tenant's own settings, and what it has asked of the LLM.
         */
        Tenant: {
            /** Name */
            name: string;
            /**
             * Extraction Instructions
             * @default
             */
            extraction_instructions?: string;
            /**
             * @default {
             *       "requests": 0,
             *       "input_tokens": 0,
             *       "output_tokens": 0
             *     }
             */
            llm_usage?: components["schemas"]["LlmUsage"];
            /**
             * @description In the calendar month, in UTC.
             * @default {
             *       "requests": 0,
             *       "input_tokens": 0,
             *       "output_tokens": 0
             *     }
             */
            llm_usage_this_month?: components["schemas"]["LlmUsage"];
        };
        /**
         * TenantPage
         * @description One page of the tenants' names.
         */
        TenantPage: {
            /** Items */
            items: string[];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * TenantReport
         * @description What a tenant stores and spends, with the limits and retention times that hold for it.
         */
        TenantReport: {
            /** Name */
            name: string;
            /** Users */
            users: number;
            /** Memories */
            memories: {
                [key: string]: number;
            };
            /** Backlog Turns */
            backlog_turns: number;
            llm_usage: components["schemas"]["LlmUsage"];
            llm_usage_this_month: components["schemas"]["LlmUsage"];
            /** Limits */
            limits: {
                [key: string]: number | null;
            };
            /** Retention */
            retention: {
                [key: string]: boolean | number | null;
            };
        };
        /**
         * Triple
         * @description A relation between two entities, such as (user, lives_in, Porto).
         */
        Triple: {
            /** Subject */
            subject: string;
            /** Predicate */
            predicate: string;
            /** Object */
            object: string;
        };
        /**
         * Used
         * @description How many of a recall's hits have been reported as used so far.
         */
        Used: {
            /** Used */
            used: number;
        };
        /**
         * User
         * @description A space in a listing.
         */
        User: {
            /** User Id */
            user_id: string;
            /**
             * Memories
             * @description How many it holds, by layer.
             */
            memories: {
                [key: string]: number;
            };
            /**
             * Held
             * @description How many of them the guard holds back.
             * @default 0
             */
            held?: number;
        };
        /**
         * UserPage
         * @description One page of a tenant's users.
         */
        UserPage: {
            /** Items */
            items: components["schemas"]["User"][];
            /** Next Cursor */
            next_cursor?: string | null;
        };
        /**
         * AddRequest
         * @description Conversation turns to remember.
         */
        AddRequest: {
            /** User Id */
            user_id: string;
            /** Messages */
            messages: components["schemas"]["Message"][];
            /**
             * Session Id
             * @default default
             */
            session_id?: string;
            /**
             * Mode
             * @default append
             * @enum {string}
             */
            mode?: "append" | "transcript";
            /**
             * Wait
             * @default false
             */
            wait?: boolean;
            /**
             * Agent Id
             * @default null
             */
            agent_id?: string | null;
            /**
             * Tags
             * @default []
             */
            tags?: string[];
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Expires At
             * @description When these turns are forgotten.
             * @default null
             */
            expires_at?: string | null;
        };
        /**
         * CommitRequest
         * @description A session to run every layer for, and to sum up.
         */
        CommitRequest: {
            /** User Id */
            user_id: string;
            /**
             * Session Id
             * @default default
             */
            session_id?: string;
            /**
             * Wait
             * @default false
             */
            wait?: boolean;
        };
        /**
         * CreateKeyRequest
         * @description A new key.
         */
        CreateKeyRequest: {
            /**
             * Tenant
             * @description A tenant's admin may leave it out. An operator's key has none.
             * @default null
             */
            tenant?: string | null;
            /**
             * Access
             * @default write
             * @enum {string}
             */
            access?: "read" | "write" | "admin" | "operator";
            /**
             * Name
             * @description A label for people.
             * @default null
             */
            name?: string | null;
            /**
             * User Id
             * @description The only user whose space it opens, beside its teams'.
             * @default null
             */
            user_id?: string | null;
            /**
             * Teams
             * @description More spaces that a key with a `user_id` opens.
             * @default []
             */
            teams?: string[];
            /**
             * Read Teams
             * @description More spaces that it may read, and not change.
             * @default []
             */
            read_teams?: string[];
            /**
             * Expires At
             * @default null
             */
            expires_at?: string | null;
        };
        /**
         * ErrorBody
         * @description The body of every error.
         */
        ErrorBody: {
            error: components["schemas"]["ErrorCause"];
        };
        /** ErrorCause */
        ErrorCause: {
            /**
             * Code
             * @description Stable, for programs: `invalid_input`, `not_found`, `conflict` and so on.
             */
            code: string;
            /**
             * Message
             * @description For people.
             */
            message: string;
        };
        /**
         * ForgetRequest
         * @description What to forget: exactly one of a memory, a session, a speaker and everything.
         */
        ForgetRequest: {
            /** User Id */
            user_id: string;
            /**
             * Memory Id
             * @default null
             */
            memory_id?: string | null;
            /**
             * Session Id
             * @default null
             */
            session_id?: string | null;
            /**
             * Speaker
             * @description All that was said under this `name`, in any letter case.
             * @default null
             */
            speaker?: string | null;
            /**
             * Everything
             * @default false
             */
            everything?: boolean;
        };
        /**
         * LookupRequest
         * @description Things to look for. Nothing is stored.
         */
        LookupRequest: {
            /** User Id */
            user_id: string;
            /**
             * Session Ids
             * @default []
             */
            session_ids?: string[];
            /**
             * Note Versions
             * @default []
             */
            note_versions?: string[];
            /**
             * Session Id
             * @description Alone, it asks for `known`. With messages, for `fingerprints`.
             * @default null
             */
            session_id?: string | null;
            /**
             * Messages
             * @default []
             */
            messages?: components["schemas"]["Message"][];
        };
        /**
         * MergeRequest
         * @description Moves all that is remembered of `user_id` into another user's space.
         */
        MergeRequest: {
            /** User Id */
            user_id: string;
            /** Into */
            into: string;
        };
        /**
         * Message
         * @description A chat message. Content parts, tool calls and tool results are read as text; nothing is fetched.
         */
        Message: {
            /**
             * Role
             * @enum {string}
             */
            role: "user" | "assistant" | "system" | "developer" | "tool";
            /** @description A string, or a list of OpenAI or Anthropic content parts. */
            content?: string | (string | Record<string, never>)[] | null;
            /**
             * Name
             * @description The speaker.
             * @default null
             */
            name?: string | null;
            /**
             * Id
             * @description The caller's id, unique in its session.
             * @default null
             */
            id?: string | null;
            /**
             * At
             * @description When it was said. UTC if it has no offset; now if left out.
             * @default null
             */
            at?: string | null;
        };
        /**
         * RecallRequest
         * @description A query, a budget and the filters on what may answer it.
         */
        RecallRequest: {
            /** User Id */
            user_id: string;
            /** Query */
            query: string;
            /**
             * Budget
             * @description Most tokens in `context`.
             * @default null
             */
            budget?: number | null;
            /**
             * Limit
             * @description Most hits.
             * @default null
             */
            limit?: number | null;
            /**
             * Layers
             * @default null
             */
            layers?: ("turn" | "fact" | "scene" | "persona")[] | null;
            /**
             * Strategy
             * @default hybrid
             * @enum {string}
             */
            strategy?: "keyword" | "embedding" | "hybrid";
            /**
             * Session Id
             * @default null
             */
            session_id?: string | null;
            /**
             * Agent Id
             * @default null
             */
            agent_id?: string | null;
            /**
             * Tags
             * @description A hit has all of them.
             * @default []
             */
            tags?: string[];
            /**
             * Metadata
             * @description A hit's metadata has all of these values.
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Since
             * @default null
             */
            since?: string | null;
            /**
             * Until
             * @default null
             */
            until?: string | null;
            /**
             * As Of
             * @description Asks what held at that moment.
             * @default null
             */
            as_of?: string | null;
            /**
             * Now
             * @description The moment that "last week" in the query counts from.
             * @default null
             */
            now?: string | null;
            /**
             * Also
             * @description More spaces of the tenant to search.
             * @default []
             */
            also?: string[];
            /**
             * Min Score
             * @default null
             */
            min_score?: number | null;
            /**
             * Explain
             * @default false
             */
            explain?: boolean;
        };
        /**
         * RotateKeyRequest
         * @description How a key is replaced.
         */
        RotateKeyRequest: {
            /**
             * Grace Seconds
             * @description How long the old key goes on working.
             * @default 0
             */
            grace_seconds?: number;
        };
        /**
         * SetTenantRequest
         * @description Creates the tenant if it must. A value that is left out stays as it is, and null goes back to the setting.
         */
        SetTenantRequest: {
            /** Tenant */
            tenant: string;
            /** @default null */
            limits?: components["schemas"]["TenantLimits"] | null;
            /** @default null */
            retention?: components["schemas"]["TenantRetention"] | null;
        };
        /**
         * SpaceRequest
         * @description Names the space; alone, it asks for the persona.
         */
        SpaceRequest: {
            /** User Id */
            user_id: string;
        };
        /**
         * TenantLimits
         * @description A tenant's own limits. Where it has none, the settings of the same names hold.
         */
        TenantLimits: {
            /**
             * Requests Per Second
             * @default null
             */
            requests_per_second?: number | null;
            /**
             * Backlog Turns
             * @default null
             */
            backlog_turns?: number | null;
            /**
             * Space Memories
             * @default null
             */
            space_memories?: number | null;
            /**
             * Llm Tokens Per Month
             * @default null
             */
            llm_tokens_per_month?: number | null;
        };
        /**
         * TenantRetention
         * @description A tenant's own retention times. Where it has none, the settings of the same names hold.
         */
        TenantRetention: {
            /**
             * Turn Days
             * @default null
             */
            turn_days?: number | null;
            /**
             * Fact Days
             * @default null
             */
            fact_days?: number | null;
            /**
             * Scene Days
             * @default null
             */
            scene_days?: number | null;
            /**
             * Persona Days
             * @default null
             */
            persona_days?: number | null;
            /**
             * Keep Facts
             * @default null
             */
            keep_facts?: boolean | null;
            /**
             * Audit Days
             * @default null
             */
            audit_days?: number | null;
        };
        /**
         * TenantUpdate
         * @description The tenant's settings to change. Those left out stay as they are.
         */
        TenantUpdate: {
            /**
             * Extraction Instructions
             * @description Tells the LLM what to remember. Empty goes back to `extraction.instructions`.
             * @default null
             */
            extraction_instructions?: string | null;
        };
        /**
         * UpdateRequest
         * @description The fields to change. Those left out stay as they are.
         */
        UpdateRequest: {
            /** User Id */
            user_id: string;
            /**
             * Text
             * @default null
             */
            text?: string | null;
            /**
             * Summary
             * @default null
             */
            summary?: string | null;
            /**
             * Kind
             * @default null
             */
            kind?: ("statement" | "preference" | "constraint" | "decision" | "event" | "task" | "finding" | "note") | null;
            /**
             * Tags
             * @default null
             */
            tags?: string[] | null;
            /**
             * Metadata
             * @default null
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Relations
             * @default null
             */
            relations?: (string | components["schemas"]["Triple"])[] | null;
            /**
             * Expires At
             * @description When the turn or fact is forgotten. `never` takes an expiry away.
             * @default null
             */
            expires_at?: string | "never" | null;
        };
        /**
         * UsedRequest
         * @description The hits of a recall that the reply made use of.
         */
        UsedRequest: {
            /** User Id */
            user_id: string;
            /** Memory Ids */
            memory_ids: string[];
        };
        /**
         * WriteRequest
         * @description A note, stored as given.
         */
        WriteRequest: {
            /** User Id */
            user_id: string;
            /** Text */
            text: string;
            /**
             * Id
             * @default null
             */
            id?: string | null;
            /**
             * Summary
             * @default null
             */
            summary?: string | null;
            /**
             * Tags
             * @default []
             */
            tags?: string[];
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Relations
             * @default []
             */
            relations?: (string | components["schemas"]["Triple"])[];
            /**
             * Session Id
             * @default null
             */
            session_id?: string | null;
            /**
             * Agent Id
             * @default null
             */
            agent_id?: string | null;
            /**
             * At
             * @default null
             */
            at?: string | null;
            /**
             * Expires At
             * @description When the note is forgotten.
             * @default null
             */
            expires_at?: string | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    recall: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "query": "What should I cook tonight?",
                 *       "budget": 800
                 *     }
                 */
                "application/json": components["schemas"]["RecallRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recall"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    recall_stream: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "query": "What should I cook tonight?",
                 *       "budget": 800
                 *     }
                 */
                "application/json": components["schemas"]["RecallRequest"];
            };
        };
        responses: {
            /** @description Server-sent events. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": string;
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    report_used: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                recall_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "memory_ids": []
                 *     }
                 */
                "application/json": components["schemas"]["UsedRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Used"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_turns: {
        parameters: {
            query?: never;
            header?: {
                /** @description `wait=N` shortens the server's wait to N seconds. */
                Prefer?: string | null;
                /** @description A request sent again with the same key stores nothing twice. */
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "session_id": "s1",
                 *       "messages": [
                 *         {
                 *           "role": "user",
                 *           "content": "I keep bees."
                 *         }
                 *       ]
                 *     }
                 */
                "application/json": components["schemas"]["AddRequest"];
            };
        };
        responses: {
            /** @description `wait` was true, and the job ended in time. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Added"];
                };
            };
            /** @description The turns are stored. Their job may still be running. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Added"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description An id or idempotency key was used before, with other content, or the key to rotate no longer works. */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    look_up_turns: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "session_ids": [
                 *         "s1"
                 *       ]
                 *     }
                 */
                "application/json": components["schemas"]["LookupRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lookup"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    commit_session: {
        parameters: {
            query?: never;
            header?: {
                /** @description `wait=N` shortens the server's wait to N seconds. */
                Prefer?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "session_id": "s1",
                 *       "wait": true
                 *     }
                 */
                "application/json": components["schemas"]["CommitRequest"];
            };
        };
        responses: {
            /** @description `wait` was true, and the job ended in time. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The job may still be running. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_session: {
        parameters: {
            query: {
                user_id: string;
                session_id?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_failed_jobs: {
        parameters: {
            query?: {
                user_id?: string | null;
                status?: "failed" | "open" | "recent";
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    retry_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                job_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana"
                 *     }
                 */
                "application/json": components["schemas"]["SpaceRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_job: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path: {
                job_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_memories: {
        parameters: {
            query: {
                user_id: string;
                layer?: ("turn" | "fact" | "scene" | "persona") | null;
                session_id?: string | null;
                status?: "active" | "superseded" | "all";
                held?: boolean | null;
                order?: "oldest" | "newest";
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    write_memory: {
        parameters: {
            query?: never;
            header?: {
                /** @description A request sent again with the same key stores nothing twice. */
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "text": "Invoices go out on the first Monday of the month."
                 *     }
                 */
                "application/json": components["schemas"]["WriteRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryItem"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description An id or idempotency key was used before, with other content, or the key to rotate no longer works. */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_memory: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path: {
                memory_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryItem"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete_memory: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path: {
                memory_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_memory: {
        parameters: {
            query?: {
                user_id?: string;
            };
            header?: never;
            path: {
                memory_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "tags": [
                 *         "billing"
                 *       ]
                 *     }
                 */
                "application/json": components["schemas"]["UpdateRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryItem"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    release_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                memory_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana"
                 *     }
                 */
                "application/json": components["schemas"]["SpaceRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_persona: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Persona"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_persona_versions: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PersonaVersions"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    forget: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "session_id": "s1"
                 *     }
                 */
                "application/json": components["schemas"]["ForgetRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_entities: {
        parameters: {
            query: {
                user_id: string;
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EntityPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_graph: {
        parameters: {
            query: {
                user_id: string;
                entity: string;
                as_of?: string | null;
                hops?: number;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Graph"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_scope: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Scope"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_tenant: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tenant"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_tenant: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "extraction_instructions": "Remember only food."
                 *     }
                 */
                "application/json": components["schemas"]["TenantUpdate"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tenant"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_users: {
        parameters: {
            query?: {
                prefix?: string | null;
                held?: boolean;
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    merge_users: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana",
                 *       "into": "account-7"
                 *     }
                 */
                "application/json": components["schemas"]["MergeRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    reread: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "user_id": "ana"
                 *     }
                 */
                "application/json": components["schemas"]["SpaceRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_sessions: {
        parameters: {
            query: {
                user_id: string;
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SessionPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    export_space: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The archive, as JSON Lines. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-ndjson": string;
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    import_space: {
        parameters: {
            query: {
                user_id: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/x-ndjson": string;
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Imported"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_keys: {
        parameters: {
            query?: {
                tenant?: string | null;
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["KeyPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "tenant": "acme"
                 *     }
                 */
                "application/json": components["schemas"]["CreateKeyRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    rotate_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                key_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "grace_seconds": 3600
                 *     }
                 */
                "application/json": components["schemas"]["RotateKeyRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description An id or idempotency key was used before, with other content, or the key to rotate no longer works. */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    revoke_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                key_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_tenants: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TenantPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    report_tenant: {
        parameters: {
            query: {
                tenant: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TenantReport"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    set_tenant: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "tenant": "acme",
                 *       "limits": {
                 *         "llm_tokens_per_month": 5000000
                 *       }
                 *     }
                 */
                "application/json": components["schemas"]["SetTenantRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TenantReport"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The body is larger than `capture.max_body_bytes`, or the space is full. */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete_tenant: {
        parameters: {
            query: {
                tenant: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description There is no such memory, job, key or tenant for this caller. */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_audit: {
        parameters: {
            query?: {
                tenant?: string | null;
                user_id?: string | null;
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditPage"];
                };
            };
            /** @description The API key is missing, unknown, expired or revoked. */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The key is not for this call or this space. */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The input was refused, and nothing was stored. The message names the field and the cause. */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`. */
            429: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    liveness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    readiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description The store cannot be reached just now. The call is safe to retry. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    metrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
        };
    };
}
