package planner

import (
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/planner/internal/rule"
	"pgvenn/planner/internal/setrule"
)

// Options is what optimizing needs to know of one execution.
type Options struct {
	Params     []sqltype.Value
	Env        *sqlfn.Env
	Statistics plan.Statistics
	// BitmapRewrite is pgvenn.bitmap_rewrite.
	BitmapRewrite bool
}

// step is a rule with its name.
type step struct {
	name  string
	apply rule.Rule
}

// preparing is every rule that runs before the bitmap rewrite, in order.
var preparing = []step{
	// Flatten the query, so that constants and correlations show.
	{"bind parameters", rule.BindParameters},
	{"compute late", rule.ComputeLate},
	{"inline CTEs", rule.InlineCTEs},
	{"merge projections", rule.MergeProjections},
	{"fold constants", rule.FoldConstants},
	{"split conditions", rule.SplitConditions},
	// Bring it to plain joins over filtered tables, which is what the bitmap rewrite looks for.
	{"decorrelate", rule.Decorrelate},
	{"merge projections", rule.MergeProjections},
	{"reduce outer joins", rule.ReduceOuterJoins},
	{"push filters", rule.PushFilters},
	{"find anti joins", rule.FindAntiJoins},
	{"drop trivial inputs", rule.DropTrivialInputs},
	{"merge projections", rule.MergeProjections},
	{"prune columns", rule.PruneColumns},
	{"keep top rows", rule.KeepTopRows},
}

// tuning is the rules for what still runs on rows after it. To them a set plan is a leaf.
var tuning = []step{
	{"order joins", rule.OrderJoins},
	{"cheap filters first", rule.CheapFiltersFirst},
	{"narrow rows", rule.NarrowRows},
}

// Optimize returns a faster plan for the same rows, for one execution. Its columns match query.Results.
func Optimize(query *plan.Query, options Options) (plan.Node, error) {
	return optimize(query, options, func(string, plan.Node) {}), nil
}

// optimize shows the plan to observe after each step.
func optimize(query *plan.Query, options Options, observe func(step string, root plan.Node)) plan.Node {
	c := &rule.Context{Params: options.Params, Env: options.Env, Estimator: plan.NewEstimator(options.Statistics), Namer: query.Namer}
	run := func(steps []step, root plan.Node) plan.Node {
		for _, step := range steps {
			root = step.apply(c, root)
			observe(step.name, root)
		}
		return root
	}
	finish := func(root plan.Node) plan.Node { return run(tuning, root) }
	root := run(preparing, query.Root)
	if options.BitmapRewrite {
		root = setrule.Rewrite(root, setrule.Options{Namer: &c.Namer, Estimator: c.Estimator, Finish: finish})
	}
	return finish(root)
}
