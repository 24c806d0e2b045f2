package bind

// PostgreSQL's own limits.
const (
	maxTableColumns = 1600
	maxTargets      = 1664
	maxJoinColumns  = 32767
	maxIndexColumns = 32
	maxFunctionArgs = 100
	maxGroupingSets = 4096
	maxCubeElements = 12
	maxGroupingArgs = 31
	maxDimensions   = 6
	maxNameBytes    = 63
	maxParams       = 65535
	// maxListedObjects bounds the dependent objects that a message names.
	maxListedObjects = 100
)

// Views can multiply a short statement into a vast plan, so what they expand to has limits too.
const (
	// maxFromItems bounds the tables, subqueries and functions that a statement reads.
	maxFromItems = 10_000
	// maxViewDepth bounds views that read views.
	maxViewDepth = 100
	// maxPlanColumns bounds the columns of all those items together.
	maxPlanColumns = 1_000_000
)

// An audience keeps defaultVersions versions, unless keep_versions asks for up to maxVersions.
const (
	defaultVersions = 7
	maxVersions     = 10_000
)
