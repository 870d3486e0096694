// What the server's API sends and takes. Only the type checker reads this file. Times are RFC 3339.

/** @typedef {{ name: string, branch: string | null, now: string, to_review: number }} Project */

/**
 * @typedef {object} Status
 * @property {string[]} hosts
 * @property {{ firm: number, enforced: number, to_review: number }} rules
 * @property {{ id: string, occupancy: number, gate: number } | null} conversation
 * @property {{ total: number, failing: { name: string }[] } | null} jobs
 * @property {{ message: string, fix: string }[]} problems
 * @property {{ added: number, removed: number }} tokens
 */

/**
 * @typedef {object} Rule
 * @property {string} id
 * @property {string} text
 * @property {"active" | "superseded" | "retired" | "expired"} status
 * @property {boolean} firm
 * @property {string | null} scope
 * @property {string | null} file
 * @property {string} said_at
 * @property {number} said
 * @property {boolean} enforced
 * @property {number} blocked
 */

/**
 * @typedef {object} Particulars
 * @property {string | null} firm_by
 * @property {number} likelihood
 * @property {string | null} starts
 * @property {string | null} expires
 * @property {string[]} checks
 * @property {string | null} waived_until
 * @property {{ at: string, outcome: string, detail: string | null }[]} encounters
 * @property {Rule[]} versions
 * @property {{ relation: string, rules: Rule[] }[]} related
 * @property {{ at: string, origin: string, session: string, turn: string, text: string | null }[]} sources
 * @property {{ at: string, kind: string, was: string | null }[]} history
 */

/** @typedef {Rule & Particulars} RuleDetail */

/** @typedef {{ quote: string, starts: string | null, expires: string | null }} Proposal */

/**
 * @typedef {{ kind: "tentative", rule: Rule, likelihood: number }
 *   | { kind: "conflict", newer: Rule, older: Rule }
 *   | { kind: "suggestion", proposal: Proposal, why: string, scope: string | null, replaces: Rule | null }
 * } Question
 */

/**
 * @typedef {{ action: "confirm" | "retire" | "restore" | "undo", id: string }
 *   | { action: "edit", id: string, text: string }
 *   | { action: "replace" | "keep-both", id: string, other: string }
 *   | { action: "accept" | "dismiss", proposal: Proposal }
 * } Change
 */

/** @typedef {{ task: string, paths: string[], branch: string | null, job: string | null }} Task */
/** @typedef {{ id: string, text: string, why: string }} Judged */
/** @typedef {{ brief: string, tokens: number, budget: number, delivered: Judged[], withheld: Judged[] }} Trial */

/**
 * @typedef {object} Conversation
 * @property {string} id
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
 * @property {number} after_step
 * @property {number} tokens_before
 * @property {number} tokens_after
 * @property {Record<"prompts" | "files_changed" | "findings" | "excerpts" | "messages" | "steps_dropped", number>} kept
 * @property {string} reference
 */

/** @typedef {{ steps: Step[], unread: string | null }} Course */
/** @typedef {{ window: number, trigger: number, target: number }} Gate */
/** @typedef {Conversation & { gate: Gate, course: Course, cuts: Handoff[] }} ConversationDetail */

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
/** @typedef {{ id: string, outcome: Outcome, started_at: string, ended_at: string | null }} RunMark */
/** @typedef {{ name: string, every: string | null, status: string, runs: RunMark[] }} Job */

/**
 * @typedef {object} RunRecord
 * @property {string} job
 * @property {string | null} slot
 * @property {number} attempt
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

/** @typedef {RunMark & RunRecord} Run */

export {};
