// Generated. To bring it up to date: scripts/dev run python -m scripts.typescript_client

export const TOOLS = [
  {
    "name": "memory_search",
    "label": "Search memory",
    "description": "Search what is known about the user from earlier conversations: facts, preferences, constraints, decisions, events, open tasks, the assistant's findings, notes, and scenes, which gather the facts of one topic. Use it first whenever the answer may depend on the user's life, work or past choices, and before you recommend or plan something for them. It gives only what still holds, closest first, each with its [id] and the day on which it was said. The closest may still not answer the question: do not guess from it. For exact words, use conversation_search.",
    "parameters": {
      "additionalProperties": false,
      "properties": {
        "query": {
          "description": "One question or topic in plain words, in the user's language, such as \"Where does the user live?\" or \"food allergies\". Search again for each further topic.",
          "maxLength": 100000,
          "type": "string"
        },
        "limit": {
          "default": 8,
          "description": "Most results.",
          "maximum": 50,
          "minimum": 1,
          "type": "integer"
        }
      },
      "required": [
        "query"
      ],
      "type": "object"
    }
  },
  {
    "name": "conversation_search",
    "label": "Search conversations",
    "description": "Search the messages of earlier conversations, both the user's and the assistant's, as they were written. Use it for exact words, code, numbers or links, for what was discussed at some time, and when memory_search does not have the answer. Each message comes with its [id], its speaker and its day. An old message may no longer be true, and one marked \"(since changed)\" is known not to be, or the part that the mark quotes.",
    "parameters": {
      "additionalProperties": false,
      "properties": {
        "query": {
          "description": "What the message was about, or words that it had. It may name a time, as in \"the budget last week\".",
          "maxLength": 100000,
          "type": "string"
        },
        "limit": {
          "default": 8,
          "description": "Most results.",
          "maximum": 50,
          "minimum": 1,
          "type": "integer"
        },
        "since": {
          "default": "",
          "description": "Only messages from this day on, as YYYY-MM-DD.",
          "type": "string"
        },
        "until": {
          "default": "",
          "description": "Only messages up to and including this day, as YYYY-MM-DD.",
          "type": "string"
        }
      },
      "required": [
        "query"
      ],
      "type": "object"
    }
  }
];
