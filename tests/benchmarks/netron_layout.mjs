// Lays out the boxes and edges on standard input with the dagre.js named by the first argument,
// set up as Netron sets it up, and prints the routes and the processor time.
import { readFileSync } from "node:fs";

const source = readFileSync(process.argv[2]).toString("base64");
const dagre = await import(`data:text/javascript;base64,${source}`);
const diagram = JSON.parse(readFileSync(0, "utf8"));

const nodes = diagram.boxes.map(([width, height], i) => ({ v: `${i}`, width, height }));
const pairs = new Map(diagram.edges.map((edge) => [`${edge}`, edge]));
const edges = [...pairs.values()].map(([from, to]) => ({
  v: `${from}`,
  w: `${to}`,
  minlen: 1,
  weight: 1,
  width: diagram.boxes[from][2],
  height: 12,
  labeloffset: 10,
  labelpos: "r",
}));
const options = { nodesep: 20, ranksep: 20 };
if (nodes.length > 3000) options.ranker = "longest-path";

// Of the main thread alone, so that neither a busy machine nor node's other threads count.
function processorSeconds() {
  const fields = readFileSync("/proc/thread-self/stat", "utf8").split(") ").pop().split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const start = processorSeconds();
dagre.layout(nodes, edges, options, {});
const seconds = processorSeconds() - start;

const routes = edges.map((edge) => edge.points.map(({ x, y }) => [x, y]));
console.log(JSON.stringify({ seconds, routes }));
