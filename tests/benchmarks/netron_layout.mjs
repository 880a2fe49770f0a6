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

const [wall, start] = [performance.now(), process.cpuUsage()];
dagre.layout(nodes, edges, options, {});
const { user, system } = process.cpuUsage(start);
// Processor time includes node's other threads, and wall time a busy machine.
const seconds = Math.min((user + system) / 1e6, (performance.now() - wall) / 1e3);

const routes = edges.map((edge) => edge.points.map(({ x, y }) => [x, y]));
const right = nodes.reduce((most, node) => Math.max(most, node.x + node.width / 2), -Infinity);
const left = nodes.reduce((least, node) => Math.min(least, node.x - node.width / 2), Infinity);
console.log(JSON.stringify({ seconds, routes, width: right - left }));
