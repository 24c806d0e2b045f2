GOLANGCI_LINT_VERSION := 2.12.2
TOOLS := $(CURDIR)/.tools
export PATH := $(PATH):$(TOOLS)/lint/bin:$(TOOLS)/node/bin

.PHONY: build demo test test-long lint generate bench bench-bitmaps bench-reporting node postgres
.PHONY: test-recipes bench-clients jdbc
.PHONY: build demo test test-long lint generate bench bench-reporting postgres

build:
	go build -o bin/pgvenn ./cmd/pgvenn

demo: build
	bin/pgvenn demo

test: postgres node
test: postgres jdbc
	go test ./...

test-long: postgres
	go test ./cmd/pgvenn -run KillsUnderLoad -v -timeout 30m -kills 200
	go test ./sqltests -run Oracle -v -timeout 30m -queries 200000

test-recipes: postgres jdbc
	@command -v pgbouncer >/dev/null || .ci/install pgbouncer "" pgbouncer
	go test ./sqltests/clients -run Recipes -v -all-recipes

lint:
	@command -v golangci-lint >/dev/null || .ci/install lint golangci-lint=$(GOLANGCI_LINT_VERSION)
	go vet ./...
	golangci-lint run
	cd internal/kernel/gen && go vet . && golangci-lint run

generate:
	go generate ./...

# ARGS passes flags to a benchmark, as in `make bench ARGS=-help`.
bench:
	go run ./sqltests/bench/audience $(ARGS)

bench-bitmaps: node
	go run ./sqltests/bench/bitmaps $(ARGS)

bench-reporting: postgres
	@command -v duckdb >/dev/null || test -x $(TOOLS)/duckdb/bin/duckdb || .ci/install duckdb duckdb-cli
	PATH="$$PATH:$(TOOLS)/duckdb/bin" go run ./sqltests/bench/reporting $(ARGS)

bench-clients: build postgres
	go run ./sqltests/bench/clients -pgvenn bin/pgvenn $(ARGS)

# The tests say so themselves if PostgreSQL could not be had: they skip, or fail with CI=true.
postgres:
	-@test -n "$(PGVENN_POSTGRES_BIN)" -o -x /usr/lib/postgresql/15/bin/postgres -o -x $(TOOLS)/postgres/bin/postgres \
		|| .ci/install postgres postgresql=15 postgresql-15

# ClickHouse comes as an npm package, which its test and the benchmarks install for themselves.
node:
	-@command -v npm >/dev/null || .ci/install node nodejs npm
jdbc:
	-@command -v javac >/dev/null || .ci/install java "" default-jdk-headless
	-@test -n "$(PGVENN_JDBC_JAR)" -o -f /usr/share/java/postgresql.jar || .ci/install jdbc "" libpostgresql-jdbc-java
