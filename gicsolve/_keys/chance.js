// Where answers have chances: Bayes' rule on the reader's answers. It follows page.js in one script.

// A test whose answers are sure has no kinds, and its codes are the answers.
function chancesIn(test, world) {
  return test.kinds?.[test.codes[world]] ?? test.answers.map((_, answer) => Number(answer === test.codes[world]));
}

// Whether an answer of a test that is observed whole is among those of a lead.
function isWithin(answer, lead) {
  const meets = ([a, b]) => lead.spans.some(([c, d]) => (a ?? -Infinity) < (d ?? Infinity) && (c ?? -Infinity) < (b ?? Infinity));
  return answer.states.some(state => lead.states.includes(state)) || answer.spans.some(meets);
}

// Each observation so far: its test, and for each answer whether that fits all the turns that asked about it.
function observations(trail) {
  const found = new Map();
  for (const {question, leads, observation} of trail.filter(turn => turn.leads.length)) {
    const readings = leads.map(lead => lead.readings ?? [{...lead, test: question.test}]);
    for (const number of new Set(readings.flat().map(reading => reading.test))) {
      const test = odds.tests[number], key = repeat ? `${observation} ${number}` : number;
      if (!test) continue;
      const fitsAll = (answer, own) => own.every(reading => reading.test !== number || isWithin(answer, reading));
      const fitting = test.answers.map(answer => readings.some(own => fitsAll(answer, own)));
      found.set(key, [test, fitting.map((fits, answer) => fits && (found.get(key)?.[1][answer] ?? true))]);
    }
  }
  return [...found.values()];
}

function scaled(shares) {
  const total = sum(shares);
  return shares.map(share => (total ? share / total : 0));
}

// Each world's chance of giving these answers, up to a common factor.
function likelihoods(trail) {
  let held = odds.weights.map(() => 1);
  for (const [test, fitting] of observations(trail)) {
    held = scaled(held.map((before, world) => before * sum(chancesIn(test, world).filter((_, answer) => fitting[answer]))));
  }
  return held;
}

// Where only worlds of prior 0 are left, they weigh the same.
function posterior(trail) {
  const held = likelihoods(trail), weighed = held.map((each, world) => each * odds.weights[world]);
  return scaled(sum(weighed) ? weighed : held);
}

// Each output that may be right, with its chance; the likeliest first.
function likeliest(trail) {
  const totals = odds.outputs.map(name => [name, 0]);
  for (const [world, chance] of posterior(trail).entries()) {
    for (const output of odds.right[world]) totals[output][1] += chance;
  }
  return totals.filter(([, chance]) => chance > 0).sort((a, b) => b[1] - a[1]);
}

// As elsewhere it is rounded down, so that only what is certain shows as 100%.
function showChance(chance, isCertain) {
  const thousandths = Math.min(Math.floor(chance * 1000 + 1e-9), isCertain ? 1000 : 999);
  return thousandths ? `${thousandths / 10}%` : "<0.1%";
}

// ---- A key that guesses. An answer rules out only those for whom it has no chance.

function withoutAChance(place, turn) {
  const held = likelihoods([...place.trail, turn]), possible = new Set(odds.concepts.filter((_, world) => held[world]));
  return place.left.filter(concept => !possible.has(concept));
}

// What a test's answer tells about which outputs are right.
function information(test, shares) {
  const entropy = weights => -sum(weights.map(weight => (weight ? weight * Math.log(weight / sum(weights)) : 0)));
  const byOutputs = new Map(), overall = test.answers.map(() => 0);
  for (const [world, share] of shares.entries()) {
    const key = odds.right[world].join(), own = byOutputs.get(key) ?? test.answers.map(() => 0);
    byOutputs.set(key, own);
    for (const [answer, chance] of chancesIn(test, world).entries()) {
      own[answer] += share * chance;
      overall[answer] += share * chance;
    }
  }
  return entropy(overall) - sum([...byOutputs.values()].map(entropy));
}

// Off the key: the test that tells most for its price, until the result is as sure as the key's is on average.
function mostTelling(place) {
  const shares = posterior(place.trail);
  if ((likeliest(place.trail)[0]?.[1] ?? 1) >= odds.enough) return null;
  let best = null, bestRate = 0;
  for (const [number, test] of odds.tests.entries()) {
    const isSpent = turn => turn.question.test === number && (!repeat || turn.leads.length !== 1);
    if (!test || !tests[number].cells || place.trail.some(isSpent)) continue;
    const {heading, cost, setups} = tests[number], gain = information(test, shares);
    const question = {test: number, ...heading, leads: test.answers.map(answer => ({...answer, cost})), setups, targetExtras: {}};
    const rate = gain / (Number(costliest(question, place)) + 1e-9);
    if (gain > 1e-9 && rate > bestRate) [best, bestRate] = [question, rate];
  }
  return best;
}

function settleByChance(place) {
  const node = nodes[place.node];
  let question = null;
  if (place.left.length && !node) question = mostTelling(place);
  if (place.left.length && node?.leads) question = node;
  return {...place, question, finished: !question};
}
