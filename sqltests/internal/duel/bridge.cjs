// Runs ClickHouse in this process. Each input line is a statement as a JSON string; each output line
// is its answer and time, or its error.
const { Session } = require("chdb");
const readline = require("node:readline");

const session = new Session(process.argv[1]);
readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const sql = JSON.parse(line);
    try {
      const started = process.hrtime.bigint();
      const text = session.query(sql, "TabSeparatedRaw");
      console.log(JSON.stringify({ text, nanoseconds: Number(process.hrtime.bigint() - started) }));
    } catch (error) {
      console.log(JSON.stringify({ error: String(error) }));
    }
  })
  .on("close", () => session.cleanup());
