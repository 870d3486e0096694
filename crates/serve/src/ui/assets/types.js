// What the server's API sends and takes. Only the type checker reads this file. Times are RFC 3339.

/**
 * @typedef {object} Project
 * @property {string} name
 * @property {string | null} branch
 * @property {string} now
 * @property {string} zone
 * @property {string | null} paused_until
 * @property {number} to_review
 */

/**
 * @typedef {object} JudgeStatus
 * @property {boolean} enabled
 * @property {number} tokens_today
 * @property {number} daily_tokens
 * @property {number} waiting
 * @property {{ cause: string, retry_at: string | null }[]} stopped
 */

/**
 * @typedef {object} Status
 * @property {string[]} hosts
 * @property {Record<string, number>} week
 * @property {{ rule: string, until: string }[]} waivers
 * @property {{ text: string }[]} holds
 * @property {{ to_review: number }} rules
 * @property {JudgeStatus} judge
 * @property {{ id: string, updated_at: string, tokens: number, occupancy: number, gate: number } | null} conversation
 * @property {{ total: number, failing: { name: string }[] } | null} jobs
 * @property {{ message: string, fix: string }[]} problems
 * @property {{ added: number, removed: number }} tokens
 */

/**
 * @typedef {object} Entry
 * @property {string} at
 * @property {string} kind
 * @property {string} summary
 * @property {string | null} rule
 * @property {string | null} session
 * @property {string | null} turn
 * @property {string | null} cause
 * @property {string | null} prompt
 */

/** @typedef {Record<"since" | "kind" | "rule", string | null>} LogFilter */
/** @typedef {{ entries: Entry[], is_cut: boolean, rule: string | null }} Log */
/** @typedef {JudgeStatus & { tokens_in_week: number, verdicts: Log }} Judging */

/**
 * @typedef {"blocks" | "asks" | "reminder only" | "waived" | "tentative" | "overridden" | "not yet"
 *   | "elsewhere" | "paused" | "replaced" | "retired" | "expired"} Standing
 */

/**
 * @typedef {object} Scope
 * @property {boolean} [user]
 * @property {string[]} [paths]
 * @property {string[]} [languages]
 * @property {string} [branch]
 * @property {string} [environment]
 * @property {string} [job]
 * @property {string} [session]
 */

/**
 * @typedef {object} Rule
 * @property {string} id
 * @property {string} text
 * @property {Standing} standing
 * @property {Scope} scope
 * @property {string | null} limits The scope in words.
 * @property {string | null} starts
 * @property {string | null} expires
 * @property {string | null} file
 * @property {string} said_at
 * @property {number} said
 * @property {number} blocked
 */

/**
 * @typedef {object} Particulars
 * @property {string | null} why_firm
 * @property {number} likelihood
 * @property {string | null} gloss
 * @property {{ what: string, asks: boolean, standing: Standing }[]} checks
 * @property {string | null} waived_until
 * @property {{ at: string, outcome: string, detail: string | null }[]} encounters
 * @property {Rule[]} versions
 * @property {{ relation: string, rules: Rule[] }[]} related
 * @property {{ at: string, what: string, detail: string, prompt: string | null }[]} story
 */

/** @typedef {Rule & Particulars} RuleDetail */

/** @typedef {{ quote: string, starts: string | null, expires: string | null }} Proposal */
/** @typedef {{ prompt: string | null, replaces: string[], conflicts: string[], check: string }} Stakes */

/**
 * @typedef {{ kind: "tentative", rule: Rule, likelihood: number, stakes: Stakes }
 *   | { kind: "set-aside", rule: Rule, stakes: Stakes }
 *   | { kind: "conflict", newer: Rule, older: Rule }
 *   | { kind: "suggestion", proposal: Proposal, why: string, limits: string | null, stakes: Stakes }
 * } Question
 */

/** @typedef {{ questions: Question[], total: number }} Queue */

/** @typedef {{ text?: string, scope?: Scope, starts?: string, expires?: string }} Fields */

/**
 * @typedef {{ action: "confirm" | "retire" | "restore" | "accept-verdict" | "erase" | "end-waiver", id: string }
 *   | ({ action: "add" } & Fields)
 *   | ({ action: "edit", id: string } & Fields)
 *   | { action: "replace" | "keep-both", id: string, other: string }
 *   | { action: "accept" | "dismiss", proposal: Proposal }
 *   | { action: "undo", receipt: object }
 *   | { action: "waive", id: string, span: string }
 *   | { action: "pause", span: string }
 *   | { action: "resume" }
 *   | { action: "settle", attempt: string, happened: boolean }
 *   | { action: "retire-job", job: string }
 * } Change
 */

/** @typedef {{ rule: string | null, notices: string[], receipt: object | null }} Done */

/** @typedef {{ task: string, paths: string[], branch: string | null, job: string | null }} Task */
/** @typedef {{ id: string, text: string, delivered: boolean, why: string }} Explanation */
/** @typedef {{ brief: string, tokens: number, budget: number, rules: Explanation[] }} Trial */

/**
 * @typedef {object} Conversation
 * @property {string} id
 * @property {string | null} parent For a subagent, the conversation that started it.
 * @property {string | null} opening Its first prompt.
 * @property {string} host
 * @property {string | null} model
 * @property {number} tokens
 * @property {number} window
 * @property {"given" | "reported" | "assumed"} window_source
 * @property {number} steps
 * @property {string} started_at
 * @property {string} updated_at
 */

/** @typedef {{ number: number, tokens: number, window: number, faults: string[] }} Step */

/**
 * @typedef {object} Handoff
 * @property {number} number
 * @property {string} at
 * @property {number} after_step
 * @property {number} tokens_before
 * @property {number} tokens_after
 * @property {Record<"prompts" | "files_changed" | "findings" | "excerpts" | "messages" | "steps_dropped", number>} kept
 * @property {string} reference
 */

/** @typedef {{ steps: Step[], unread: string | null }} Course */
/** @typedef {Conversation & { gate: number, gate_reason: string | null, course: Course, cuts: Handoff[] }} ConversationDetail */

/** @typedef {{ from: number, to: number, steps: number, rate: number, interval: [number, number] | null }} Band */
/** @typedef {{ at: number, interval: [number, number], before: number, worst: number, worst_at: number }} Knee */
/** @typedef {{ bands: Band[], finding: string, knee: Knee | null }} Axis */

/**
 * @typedef {object} Curve
 * @property {string} model
 * @property {number} conversations
 * @property {number} steps
 * @property {Axis} by_occupancy
 * @property {number | null} suggested_trigger
 */

/** @typedef {{ models: Curve[], assumed_windows: number, skipped: string[] }} Curves */

/** @typedef {"running" | "succeeded" | "failed" | "timed-out" | "interrupted" | "unconfirmed" | "skipped"} Outcome */

/**
 * @typedef {object} Outline
 * @property {string} id
 * @property {Outcome} outcome
 * @property {string | null} slot
 * @property {number} attempt
 * @property {string} started_at
 * @property {string | null} ended_at
 */

/**
 * @typedef {object} Effect
 * @property {string} key
 * @property {"running" | "done" | "unknown" | "not-done"} state
 * @property {string | null} job
 * @property {string | null} slot
 * @property {string | null} run
 * @property {string} attempt
 * @property {string} command
 * @property {number | null} exit_code
 * @property {string | null} settled_by
 * @property {string} started_at
 * @property {string | null} ended_at
 */

/**
 * @typedef {object} Job
 * @property {string} job
 * @property {string} status
 * @property {boolean} running
 * @property {string | null} every
 * @property {string[]} missed_slots
 * @property {Effect[]} unknown_effects
 * @property {Outline[]} runs
 * @property {Outline[]} skipped
 */

/**
 * @typedef {object} RunRecord
 * @property {string} job
 * @property {string} machine
 * @property {string | null} skipped_for
 * @property {string} command
 * @property {number | null} exit_code
 * @property {number | null} signal
 * @property {string | null} fault
 * @property {string | null} reason
 * @property {number | null} cost_usd
 * @property {string[]} broken_rules
 * @property {string | null} last_step
 * @property {{ at: string, text: string }[]} checkpoints
 * @property {string} brief
 * @property {string} output_tail
 */

/** @typedef {Outline & RunRecord} Run */

export {};
