"use strict";
const $ = id => document.getElementById(id);
const {
  root, nodes, tests, testsLeftOut, repairs, names, taxa, portraits, classes, outputs, weights, survivors, errors,
  repeat, priced, unit, costUnit, setups, odds, guesses,
} = JSON.parse($("data").textContent);
const ANSWERS_PER_PRICE = 20;  // to read so many counts as much as the price
const MOST_RANGES = 8;  // into which the greedy rule cuts a measurement
const everyone = names.map((_, concept) => concept);
const sum = (items, zero = 0) => items.reduce((a, b) => a + b, zero);
const most = items => items.reduce((a, b) => (b > a ? b : a));

// ---- Who fits an answer. A question is a step of the key, or one that the greedy rule makes from a test.

// The candidates at the ends below a node.
function below(start) {
  const reached = new Set([start]), found = new Set();
  for (const index of reached) {
    for (const lead of nodes[index].leads || []) reached.add(lead.node);
    for (const concept of nodes[index].left || []) found.add(concept);
  }
  return found;
}

// A function that tells whether a candidate may give a lead's answer. If the page lacks the test's cells, the key tells.
function fits(question, lead) {
  const {kinds, cells} = question.columns ? {} : tests[question.test];
  if (!cells) {
    const after = below(lead.node);
    return concept => after.has(concept);
  }
  const meets = ([low, high]) => lead.spans.some(([a, b]) => (a === null || high > a) && (b === null || low <= b));
  const fitting = kinds.map(([states, ranges]) =>
    states.some(state => lead.states.includes(state)) || (ranges ? ranges.some(meets) : lead.spans.length > 0));
  return concept => fitting[cells[concept]];
}

// ---- The greedy rule, as partial keys and `play` have it: ask what removes the most doubt for its price.

// The roundest number in the middle half of a gap.
function roundBetween(low, high) {
  const middle = (low + high) / 2, reach = (high - low) / 4;
  for (let power = Math.ceil(Math.log10(reach)) + 1; power > -300; power--) {
    for (const step of [10 ** power, 10 ** power / 2]) {
      const cut = Number((Math.round(middle / step) * step).toPrecision(15));
      if (Math.abs(cut - middle) <= reach * 1.000001) return cut;
    }
  }
  return low;
}

// The ranges are cut in the gaps where one candidate's readings have ended and another's are the next to start.
function rangeLeads(test, kinds) {
  const ends = kinds.flatMap(([, ranges]) => (ranges || []).flatMap(([low, high]) => [[low, 0], [high, 1]]));
  if (!ends.length && kinds.every(([, ranges]) => ranges)) return [];
  ends.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const gaps = ends.flatMap(([at, ended], i) => (ended && ends[i + 1]?.[1] === 0 ? [[at, ends[i + 1][0]]] : []));
  const stride = Math.ceil((gaps.length + 1) / MOST_RANGES);
  const cuts = [null, ...gaps.filter((_, i) => (i + 1) % stride === 0).map(gap => roundBetween(...gap)), null];
  return cuts.slice(1).map((b, i) => {
    const a = cuts[i], words = a === null ? `up to ${b}` : b === null ? `over ${a}` : `over ${a} to ${b}`;
    return {text: cuts.length > 2 ? `${words} ${test.unit}`.trim() : "any value", states: [], spans: [[a, b]], cost: test.cost};
  });
}

// A test as a question on the candidates left, without the answers that were ruled out before; or null.
function questionOn(number, place) {
  const test = tests[number], before = place.trail.filter(turn => turn.question.test === number);
  const isSpent = turn => turn.leads.length !== 1 || !turn.helped || (errors && !repeat);
  if (!test.cells || before.some(isSpent)) return null;
  const earlier = errors ? [] : before.map(turn => turn.leads[0]);
  const kinds = [...new Set(place.left.map(concept => test.cells[concept]))].map(kind => test.kinds[kind]);
  const states = [...new Set(kinds.flatMap(([shown]) => shown))].sort((a, b) => a - b);
  const leads = [
    ...(test.unit !== null && earlier.every(lead => lead.spans.length) ? rangeLeads(test, kinds) : []),
    ...states.filter(state => earlier.every(lead => lead.states.includes(state))).map(state => {
      const cost = test.costs?.[state] ?? test.cost;
      const text = test.states[state] + (test.costs ? ` (cost ${showCost(cost)})` : "");
      return {text, pictures: test.statePictures[state], states: [state], spans: [], cost};
    }),
  ];
  if (leads.length < 2) return null;
  const question = {test: number, ...test.heading, leads, setups: test.setups, targetExtras: test.targetExtras};
  const wasInBatch = place.trail.some(turn => turn.leads.length && turn.question.batch?.includes(number));
  const followsUp = test.paidOnce && earlier.length > 0;
  if (!wasInBatch && !followsUp) return question;
  return {...question, followsUp, targetExtras: {}, leads: leads.map(lead => ({...lead, cost: "0"}))};
}

// The most that a question can cost here, with the set-ups that are still due.
function costliest(question, place) {
  const due = question.setups.filter(setup => !place.paid.has(setup)).map(setup => BigInt(setups[setup][1]));
  const extra = most(place.left.map(concept => BigInt(question.targetExtras[concept] || 0)));
  return most(question.leads.map(lead => BigInt(lead.cost))) + extra + sum(due, 0n);
}

// The doubt about a candidate is log(1 + the rivals that are left with it). This returns the doubt about each of a set.
function doubtWithin(candidates) {
  const sizes = new Map(), classOf = h => (classes ? classes[h] : h);
  for (const h of candidates) sizes.set(classOf(h), (sizes.get(classOf(h)) || 0) + 1);
  return h => Math.log1p(candidates.length - sizes.get(classOf(h)));
}

// A candidate gives each of its answers equally often; one that may give any gives them as often as the others do.
function doubtRemoved(parts, left) {
  const weight = h => weights[h] + 1e-6, counts = new Map();
  for (const h of parts.flat()) counts.set(h, (counts.get(h) || 0) + 1);
  const isKnown = h => counts.get(h) < parts.length;
  const known = parts.map(part => sum(part.filter(isKnown).map(h => weight(h) / counts.get(h))) + 1e-12);
  const total = sum(known), before = doubtWithin(left);
  const after = parts.map((part, answer) => {
    const doubt = doubtWithin(part), chance = h => (isKnown(h) ? 1 / counts.get(h) : known[answer] / total);
    return sum(part.map(h => weight(h) * chance(h) * doubt(h)));
  });
  return sum(left.map(h => weight(h) * before(h))) - sum(after);
}

// A test's question, with the doubt that it removes for its price; or null if it cannot help.
function rated(number, place) {
  const question = questionOn(number, place);
  if (!question) return null;
  const fitting = question.leads.map(lead => place.left.filter(fits(question, lead))).filter(part => part.length);
  if (fitting.every(part => part.length === place.left.length)) return null;
  const isSure = fitting.every(part => part.length < place.left.length);
  const effort = Number(costliest(question, place)) * (1 + fitting.length / ANSWERS_PER_PRICE);
  return {question, isSure, rate: doubtRemoved(fitting, place.left) / (effort + 1e-9)};
}

function greedy(place) {
  let best = null;  // one that is sure to rule a candidate out comes first
  for (const each of tests.map((_, number) => rated(number, place)).filter(Boolean)) {
    if (!best || (each.isSure === best.isSure ? each.rate > best.rate : each.isSure)) best = each;
  }
  return best?.question ?? null;
}

// The name of an output that suits all who are left, if there is one. That of the end which was reached comes first.
function outputAt({left, node}) {
  const suitsAll = output => {
    const accepting = BigInt(output[1]);
    return left.length > 0 && left.every(h => (accepting >> BigInt(h)) & 1n);
  };
  return [outputs[nodes[node]?.output], ...outputs].filter(Boolean).find(suitsAll)?.[0];
}

function isFinished(left) {
  if (outputAt({left}) !== undefined) return true;
  if (left.length <= survivors || (classes && left.every(h => classes[h] === classes[left[0]]))) return true;
  const holdsAll = end => end.left?.length >= left.length && !end.unfinished && left.every(h => end.left.includes(h));
  return Object.values(nodes).some(holdsAll);
}

// ---- Places. The reader's choices stand in the address: a lead's number, several joined by +, or x for "don't know".

// A place has the `trail` of turns so far, the candidates `left`, the key's `node` or null, and the set-ups `paid`.
// This adds the `question` to ask there, or whether it is `finished`.
function settle(place) {
  if (guesses) return settleByChance(place);
  const node = nodes[place.node];
  if (node?.leads && (place.left.length > 1 || !place.trail.length)) return {...place, question: node};
  if (isFinished(place.left)) return {...place, question: null, finished: true};
  return {...place, node: null, question: greedy(place), stoppedShort: place.stoppedShort || node?.unfinished};
}

// The last turn of each observation that counts against a concept.
const contradictions = (concept, trail) =>
  [...new Map(trail.filter(turn => turn.against.has(concept)).map(turn => [turn.observation, turn])).values()];

function misfits(place, {question, leads}) {
  const fitting = leads.map(lead => fits(question, lead));
  return place.left.filter(concept => !fitting.some(each => each(concept)));
}

// The place that a choice leads to; or null if it is no choice there, as in an address that was edited.
function after(place, choice) {
  const {question} = place, leads = choice === "x" ? [] : choice.split("+").map(number => question?.leads[number]);
  if (!question || !/^(x|\d+(\+\d+)*)$/.test(choice) || leads.includes(undefined)) return null;
  const due = leads.length ? question.setups.filter(setup => !place.paid.has(setup)) : [];
  // A wrong state is one error, in however many steps on that observation it shows.
  const observation = question.followsUp ? place.trail.at(-1).observation : place.trail.length;
  const contradicted = guesses ? withoutAChance : misfits;
  const against = new Set(leads.length ? contradicted(place, {question, leads, observation}) : []);
  const trail = [...place.trail, {question, choice, leads, against, due, observation, helped: against.size > 0}];
  const left = place.left.filter(h => !against.has(h) || contradictions(h, trail).length <= errors);
  const node = leads.length === 1 ? leads[0].node ?? null : null;
  return settle({trail, left, node, paid: new Set([...place.paid, ...due]), stoppedShort: place.stoppedShort});
}

const start = settle({trail: [], left: everyone, node: root, paid: new Set()});
let places = [start];  // one for each choice so far, and the first
const here = () => places[places.length - 1];
const choices = () => here().trail.map(turn => turn.choice);

function go(wanted) {
  location.hash = [$("data").dataset.edition, ...wanted].join("/");
  follow();
}

// Goes to the place that the address names. Its edition differs if it was saved from another key.
function follow() {
  const [edition, ...typed] = location.hash.slice(1).split("/");
  const wanted = edition === $("data").dataset.edition ? typed : [], made = choices();
  let same = 0;
  while (same < wanted.length && wanted[same] === made[same]) same++;
  places = places.slice(0, same + 1);
  for (const choice of wanted.slice(same)) {
    const next = after(here(), choice);
    if (!next) break;
    places.push(next);
  }
  show();
}
