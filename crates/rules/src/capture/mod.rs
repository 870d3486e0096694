//! Finds the clauses of a turn that state a rule.
