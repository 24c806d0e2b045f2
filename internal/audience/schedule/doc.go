// Package schedule keeps the audiences that have a target_lag within it.
//
// One goroutine sleeps until something is committed, a turn comes or a lane is freed. It looks at the commits at most
// twenty times a second. An audience is in one of two states (watch.go):
//
//	          an input changes, or its own description
//	watched ───────────────────────────────────────────▶ suspect ──┐ its turn comes, and it needs a refresh
//	   ▲                                                    │  ▲   │
//	   └────────── its turn comes, and it is fresh ─────────┘  └───┘
//
// Watched audiences are indexed by their inputs. So they cost nothing while nothing commits, and otherwise one look at
// each distinct input. A suspect's turn comes at once, unless it was refreshed less than its lag ago.
//
// Suspects whose turn has come (plan.go) are gathered into a round (round.go), each after the audiences that it is built
// on. A round is one transaction: it reads one snapshot, and costs one sync. It never waits for a lock, and leaves a busy
// audience to a later round.
//
// Each lane runs one round at a time, and rests afterwards (lane.go). One is for quick audiences, and takes a quarter of
// the cores. Four are for slow ones, and take turns on another quarter, so that a refresh which never ends holds up no
// other. A refresh that turns out slow in the quick lane, or that keeps others waiting for too long, is ended and begun
// again in a slow one (interrupt.go).
//
// Nothing here is stored. After a restart or a promotion every audience is a suspect.
package schedule
