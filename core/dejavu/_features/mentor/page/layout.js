"use strict";
// A force layout without randomness, so that one graph always looks the same.

const SPRINGS = { HAS_SKILL: 0.5, OF_CONCEPT: 1.5, INDICATES_GAP_IN: 0.7, REVEALED: 0.8, SAME_FAMILY_AS: 0.25 };
const WEAK_SPRING = 0.04, REST = 150, LABEL_HEIGHT = 44, GOLDEN_ANGLE = 2.39996;
// Every round compares all pairs, so a large graph gets fewer rounds.
const PAIR_BUDGET = 6e7, MOST_ROUNDS = 400;

// Gives each node an `x` and a `y`, keeping its `width` free. Those that have them move only a little.
function layOut(nodes, edges) {
  const fresh = nodes.filter(node => node.x === undefined);
  fresh.forEach((node, at) => {
    const distance = 90 * Math.sqrt(at + 1);
    node.x = distance * Math.cos(at * GOLDEN_ANGLE);
    node.y = distance * Math.sin(at * GOLDEN_ANGLE);
  });
  const gravity = Math.min(0.12, 0.03 + nodes.length / 600), isNew = new Set(fresh);
  const rounds = Math.min(MOST_ROUNDS, Math.floor(PAIR_BUDGET / nodes.length ** 2));
  for (let round = 0; round < rounds; round++) {
    const left = 1 - round / rounds;
    for (const node of nodes) [node.dx, node.dy] = [-gravity * node.x, -1.25 * gravity * node.y];
    repel(nodes, left < 0.5);
    for (const edge of edges) pull(edge.from, edge.to, SPRINGS[edge.kind] ?? WEAK_SPRING);
    for (const node of nodes) {
      const step = Math.min(1, (2 + (isNew.has(node) ? 120 : 3) * left ** 2) / (Math.hypot(node.dx, node.dy) || 1));
      node.x += node.dx * step;
      node.y += node.dy * step;
    }
  }
}

function repel(nodes, keepsLabelsApart) {
  for (let at = 0; at < nodes.length; at++) {
    for (let other = 0; other < at; other++) {
      const a = nodes[at], b = nodes[other], x = a.x - b.x || 0.1, y = a.y - b.y || 0.1;
      const force = 900 / (x * x + y * y + 100);
      let dx = x * force, dy = y * force;
      const overlapX = (a.width + b.width) / 2 - Math.abs(x), overlapY = a.size + b.size + LABEL_HEIGHT - Math.abs(y);
      if (keepsLabelsApart && overlapX > 0 && overlapY > 0) {
        if (overlapX < overlapY) dx += Math.sign(x) * overlapX * 3;
        else dy += Math.sign(y) * overlapY * 3;
      }
      a.dx += dx; a.dy += dy; b.dx -= dx; b.dy -= dy;
    }
  }
}

function pull(a, b, strength) {
  const x = b.x - a.x, y = b.y - a.y, force = 0.2 * strength * (1 - REST / (Math.hypot(x, y) || 1));
  a.dx += x * force; a.dy += y * force; b.dx -= x * force; b.dy -= y * force;
}
