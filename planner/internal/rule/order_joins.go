package rule

import (
	"cmp"
	"slices"

	"pgvenn/internal/plan"
)

// swapRatio is how much smaller the kept side of an outer join must be for it to be hashed in place of the other.
const swapRatio = 4

// OrderJoins rebuilds each tree of inner joins, always making next the join that is expected to give the fewest
// rows, with the smaller side on the right, where it is hashed. Cross products come last.
//
//	before: Join(big.k = small.k, Join(small, other), big)
//	after:  Join(Join(big.k = small.k, big, small), other)
//
// Lateral joins and those with a volatile condition stay where they are. An outer join only swaps its sides.
func OrderJoins(c *Context, root plan.Node) plan.Node {
	var order func(plan.Node) plan.Node
	order = func(n plan.Node) plan.Node {
		if with, ok := n.(*plan.With); ok && c.isSorted(with.Query) {
			c.sortedCTEs = append(c.sortedCTEs, with.CTE)
		}
		if !isMovable(n) {
			return c.swapOuterJoin(mapChildren(n, order))
		}
		g := joinGraph{estimator: c.Estimator, homes: map[plan.ColumnID]int{}}
		g.collect(n, order)
		return withColumns(g.build(), n.Columns())
	}
	return order(root)
}

func isMovable(n plan.Node) bool {
	join, ok := n.(*plan.Join)
	return ok && join.Kind == plan.InnerJoin && !join.Lateral && !slices.ContainsFunc(join.On, plan.IsVolatile)
}

func (c *Context) swapOuterJoin(n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.LeftJoin && join.Kind != plan.FullJoin || join.Lateral || c.isSorted(join.Left) ||
		c.Estimator.Of(join.Left).Rows*swapRatio > c.Estimator.Of(join.Right).Rows {
		return n
	}
	swapped := *join
	swapped.Left, swapped.Right = join.Right, join.Left
	if join.Kind == plan.LeftJoin {
		swapped.Kind = plan.RightJoin
	}
	return withColumns(&swapped, join.Columns())
}

// isSorted reports whether n's rows have an order, which a join that stands for a subquery has to keep.
func (c *Context) isSorted(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Sort:
		return true
	case *plan.Project, *plan.Filter, *plan.Limit, *plan.DistinctOn, *plan.Window:
		return c.isSorted(plan.Inputs(n)[0])
	case *plan.Join:
		return n.Kind != plan.InnerJoin && c.isSorted(n.Left)
	case *plan.With:
		return c.isSorted(n.Body)
	case *plan.CTEScan:
		return slices.Contains(c.sortedCTEs, n.CTE)
	}
	return false
}

// joinGraph is the inputs of a tree of inner joins and the conditions between them.
type joinGraph struct {
	estimator *plan.Estimator
	// parts starts as the inputs. A join takes the place of its earlier part, and leaves the other's empty.
	parts []joinPart
	// homes gives the input that has each column.
	homes map[plan.ColumnID]int
	edges []joinEdge
	// reason is why the joins got no set plan, if no edge carries it.
	reason string
}

type joinPart struct {
	node plan.Node
	rows float64
}

// joinEdge is a condition that no join tests yet.
type joinEdge struct {
	condition plan.Expr
	// rank is its place in the query, which a guard relies on.
	rank int
	// parts lists the parts that it reads, in order.
	parts       []int
	selectivity float64
	reason      string
}

func (g *joinGraph) collect(n plan.Node, order func(plan.Node) plan.Node) {
	if !isMovable(n) {
		n = order(n)
		for _, column := range n.Columns() {
			g.homes[column.ID] = len(g.parts)
		}
		g.parts = append(g.parts, joinPart{n, g.estimator.Of(n).Rows})
		return
	}
	join := mapSubqueries(n, order).(*plan.Join)
	g.collect(join.Left, order)
	g.collect(join.Right, order)
	if len(join.On) == 0 {
		g.reason = cmp.Or(g.reason, join.NotRewritten)
	}
	for _, condition := range join.On {
		edge := joinEdge{condition: condition, rank: len(g.edges), selectivity: g.estimator.Selectivity(condition), reason: join.NotRewritten}
		for _, column := range plan.Reads(condition) {
			if home, ok := g.homes[column.ID]; ok {
				edge.parts = append(edge.parts, home)
			}
		}
		slices.Sort(edge.parts)
		edge.parts = slices.Compact(edge.parts)
		g.edges = append(g.edges, edge)
	}
}

func (g *joinGraph) build() plan.Node {
	for range len(g.parts) - 1 {
		first, second, ok := g.bestConnected()
		if !ok {
			first, second = g.smallestTwo()
		}
		g.join(first, second)
	}
	top := g.parts[0].node.(*plan.Join)
	top.NotRewritten = cmp.Or(top.NotRewritten, g.reason)
	return top
}

// bestConnected returns the two parts with a condition between them whose join is the smallest.
func (g *joinGraph) bestConnected() (first, second int, ok bool) {
	slices.SortStableFunc(g.edges, func(a, b joinEdge) int { return slices.Compare(a.parts, b.parts) })
	var fewest float64
	for i := 0; i < len(g.edges); {
		pair, selectivity := g.edges[i].parts, 1.0
		for ; i < len(g.edges) && slices.Equal(g.edges[i].parts, pair); i++ {
			selectivity *= g.edges[i].selectivity
		}
		if len(pair) != 2 {
			continue
		}
		if rows := g.parts[pair[0]].rows * g.parts[pair[1]].rows * selectivity; !ok || rows < fewest {
			first, second, fewest, ok = pair[0], pair[1], rows, true
		}
	}
	return first, second, ok
}

func (g *joinGraph) smallestTwo() (first, second int) {
	first, second = -1, -1
	for i, part := range g.parts {
		switch {
		case part.node == nil:
		case first < 0 || part.rows < g.parts[first].rows:
			first, second = i, first
		case second < 0 || part.rows < g.parts[second].rows:
			second = i
		}
	}
	return min(first, second), max(first, second)
}

// join joins two parts, the earlier first, on every condition that reads no other.
func (g *joinGraph) join(first, second int) {
	left, right := g.parts[first], g.parts[second]
	if left.rows < right.rows {
		left, right = right, left
	}
	join, rows := &plan.Join{Left: left.node, Right: right.node}, left.rows*right.rows
	var ready []joinEdge
	g.edges = slices.DeleteFunc(g.edges, func(edge joinEdge) bool {
		within := all(edge.parts, func(part int) bool { return part == first || part == second })
		if within {
			ready = append(ready, edge)
		}
		return within
	})
	slices.SortFunc(ready, func(a, b joinEdge) int { return a.rank - b.rank })
	for _, edge := range ready {
		join.On, join.NotRewritten = append(join.On, edge.condition), cmp.Or(join.NotRewritten, edge.reason)
		rows *= edge.selectivity
	}
	for i, edge := range g.edges {
		if at := slices.Index(edge.parts, second); at >= 0 {
			edge.parts[at] = first
			slices.Sort(edge.parts)
			g.edges[i].parts = slices.Compact(edge.parts)
		}
	}
	g.parts[first], g.parts[second] = joinPart{join, max(rows, 1)}, joinPart{}
}
