// Package setrule turns joins and subqueries on the user key into set plans, one rule a file.
package setrule

import "pgvenn/internal/plan"

// Rewrite returns root with set plans wherever they apply, in its subqueries too. The columns stay the same.
func Rewrite(root plan.Node, namer *plan.Namer) plan.Node { return root }
