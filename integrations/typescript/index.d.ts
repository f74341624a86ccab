// Generated. To bring it up to date: scripts/dev run python -m scripts.typescript_client

import type { components, paths } from "./schema.js";
export type Schemas = components["schemas"];
type Method = "get" | "post" | "patch" | "delete";
type Json<Body> = {
    content: {
        "application/json": Body;
    };
};
type Answer<Operation> = Operation extends {
    responses: infer Responses;
} ? Responses[keyof Responses & (200 | 201 | 202)] extends Json<infer Body> ? Body : never : never;
type Input<Operation> = (Operation extends {
    parameters: infer Given;
} ? Omit<Given, "cookie"> : never) & (Operation extends {
    requestBody: Json<infer Body>;
} ? {
    body: Body;
} : Operation extends {
    requestBody: object;
} ? never : {
    body?: never;
}) & {
    signal?: AbortSignal;
};
type Route<M extends Method> = {
    [P in keyof paths]: [Answer<paths[P][M]>] extends [never] ? never : P;
}[keyof paths];
export declare class StratamemError extends Error {
    name: string;
    /** The server's own code, or `unavailable` when no Stratamem answered. */
    readonly code: string;
    readonly status: number | undefined;
    /** In seconds. */
    readonly retryAfter: number | undefined;
    constructor(code: string, message: string, response?: Response);
}
export declare class Stratamem {
    #private;
    /** `timeout` is in seconds, for each call. */
    constructor({ url, apiKey, timeout }: {
        url: string;
        apiKey: string;
        timeout?: number;
    });
    add(body: Schemas["AddRequest"]): Promise<Schemas["Added"]>;
    recall(body: Schemas["RecallRequest"]): Promise<Schemas["Recall"]>;
    /** Extracts a user's facts again from their stored turns, in a job. */
    reread(body: Schemas["SpaceRequest"]): Promise<Schemas["Job"]>;
    /** Any route that takes and gives JSON. */
    request<M extends Method, P extends Route<M>>(method: M, route: P, input: Input<paths[P][M]>): Promise<Answer<paths[P][M]>>;
}
export {};
