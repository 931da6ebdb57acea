// What the page shows. It follows page.js and chance.js in one script.
const NAMES_AT_ONCE = 30, MOST_UNFOLDED = 3000, MOST_TO_CONFIRM = 12, MOST_LIKELIEST = 3, MOST_IN_A_RESULT = 12;

// ---- The panel

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A decimal, rounded to three digits unless it is short, and the user's unit.
function showCost(amount) {
  const top = BigInt(amount) * BigInt(unit[0]), bottom = BigInt(unit[1]), scale = 10n ** 30n;
  const value = Number(top * scale / bottom) / 1e30, isShort = top * 1000000n % bottom === 0n;
  const digits = isShort ? {maximumFractionDigits: 6} : value < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0};
  const number = value.toLocaleString("en", {...digits, useGrouping: false});
  if (["£", "$", "€"].includes(costUnit)) return costUnit + (isShort ? number.replace(/\.\d$/, "$&0") : number);
  return `${number} ${number === "1" ? costUnit.replace(/^(second|minute|hour|day)s$/, "$1") : costUnit}`.trim();
}

// ---- Pictures. One on the web is fetched only once the reader has asked for that. An <img> runs no script of an SVG.

const sources = JSON.parse($("pictures").textContent), isOnTheWeb = source => !source.startsWith("data:");
let mayFetch = false;

function images(numbers, alt) {
  const shown = (numbers || []).map(number => sources[number]).filter(source => mayFetch || !isOnTheWeb(source));
  return shown.map(src => Object.assign(element("img"), {referrerPolicy: "no-referrer", alt, src}));
}

function figure(numbers, ...caption) {
  const label = element("figcaption", ...caption), own = images(numbers, label.textContent);
  return own.length ? [element("figure", ...own, label)] : [];
}

// The plate follows the numbered key, with every picture of its steps and of the candidates.
function showPlate() {
  const steps = Object.values(nodes).filter(node => node.leads).sort((a, b) => a.step - b.step);
  const ofSteps = steps.flatMap(({step, text, pictures, leads}) => [
    ...figure(pictures, `${step}. ${text}`),
    ...leads.flatMap(lead => figure(lead.pictures, `${step}. ${text} ${lead.text}`)),
  ]);
  $("plate").replaceChildren(...ofSteps, ...everyone.flatMap(concept => figure(portraits[concept], taxon(concept))));
}

function offerToFetch() {
  const addresses = sources.filter(isOnTheWeb), hosts = new Set(addresses.map(address => address.split("/")[2]));
  $("fetch").hidden = !addresses.length;
  $("fetch").textContent = `Load the pictures from ${[...hosts].join(", ")}`;
  $("fetch").onclick = () => {
    mayFetch = $("fetch").hidden = true;
    show();
    if ($("key").open) showPlate();
  };
}

// ---- The question, or the result

const styled = ([text, isItalic]) => (isItalic ? element("i", text) : text);
const taxon = concept => element("span", ...(taxa ? taxa[concept].map(styled) : [names[concept]]));
const nameOf = concept => (classes ? `${names[concept]} (${classes[concept]})` : names[concept]);
const said = turn => turn.leads.map(lead => lead.text).join(" or ") || "don't know";
const objections = (concept, trail) =>
  contradictions(concept, trail).map(turn => (turn.question.columns ? "" : `${tests[turn.question.test].name}: `) + said(turn)).join("; ");

// Fills a folding section with a list. A button at its end shows more of it.
function fill(section, heading, entries, item, count = NAMES_AT_ONCE) {
  section.hidden = !entries.length;
  section.querySelector("summary").textContent = heading;
  const items = entries.slice(0, count).map(entry => element("li", ...item(entry)));
  if (entries.length > count) {
    const more = element("button", `${entries.length - count} more`);
    more.onclick = () => fill(section, heading, entries, item, 20 * count);
    items.push(element("li", more));
  }
  section.querySelector("ul").replaceChildren(...items);
}

// A batch's outcomes, with the button of each at the start of its row.
function outcomeTable({columns, leads}, buttons) {
  const row = (tag, ...cells) => element("tr", ...cells.map(cell => element(tag, cell)));
  const rows = leads.map((lead, number) => {
    buttons[number].setAttribute("aria-label", lead.text);
    buttons[number].textContent = number + 1;
    return row("td", buttons[number], ...lead.cells);
  });
  return Object.assign(element("div", element("table", row("th", "Row", ...columns), ...rows)), {className: "outcomes"});
}

function showAnswers(several) {
  const picked = new Set(), choose = choice => {
    go([...choices(), choice]);
    $("text").focus();
  };
  const {question} = here(), buttons = (question?.leads || []).map((lead, number) => {
    const also = lead.also ? [element("small", `also ${lead.also}`)] : [];
    const button = element("button", ...images(lead.pictures, ""), lead.text, ...also);
    if (several) button.setAttribute("aria-pressed", false);
    button.onclick = () => {
      if (!several) return choose(number);
      if (!picked.delete(number)) picked.add(number);
      button.setAttribute("aria-pressed", picked.has(number));
      $("confirm").disabled = !picked.size;
    };
    return button;
  });
  $("answers").replaceChildren(...(question?.columns ? [outcomeTable(question, buttons)] : buttons));
  $("unsure").hidden = !here().question;
  $("several").setAttribute("aria-pressed", several);
  $("several").onclick = () => showAnswers(!several);
  $("skip").onclick = () => choose("x");
  Object.assign($("confirm"), {hidden: !several, disabled: true, onclick: () => choose([...picked].sort().join("+"))});
}

function showResult({left, trail, finished, node}) {
  const output = guesses && left.length ? nodes[node]?.guess ?? likeliest(trail)[0]?.[0] : outputAt({left, node});
  const found = output === undefined ? [...new Set(left.map(concept => (classes || names)[concept]))] : [output];
  $("step").textContent = !left.length ? "" : finished ? "Result" : "Unfinished: no question left can tell these apart";
  $("text").textContent = found.length > MOST_IN_A_RESULT ? `${found.length} left` : found.join(" or ") || "No candidate fits these answers";
  if (left.length === 1 && found[0] === names[left[0]]) $("text").replaceChildren(taxon(left[0]));
  for (const concept of errors ? left : []) {
    const wrong = objections(concept, trail), verdict = wrong ? `Wrong: ${wrong}` : "No answer was wrong.";
    $("verdict").append(element("p", left.length > 1 ? `If it is ${names[concept]}. ${verdict}` : verdict));
  }
}

function showLikeliest({trail}) {
  const all = odds ? likeliest(trail) : [], possible = all.length && posterior(trail).flatMap((share, world) => (share ? [world] : []));
  const isCertain = name => possible.every(world => odds.right[world].some(output => odds.outputs[output] === name));
  const parts = all.slice(0, MOST_LIKELIEST).map(([name, chance]) => `${name} ${showChance(chance, isCertain(name))}`);
  $("likeliest").textContent = `Likeliest: ${parts.join(", ")}`;
  $("likeliest").hidden = !parts.length;
}

const FIXED = 0;  // the first state of a replacement

// How many candidates may show something of a test that this one may.
function countSharing({kinds, cells}, concept) {
  const [states, ranges] = kinds[cells[concept]], anyReading = [[-Infinity, Infinity]];
  const meets = ([low, high]) => (ranges ?? anyReading).some(([least, greatest]) => low <= greatest && least <= high);
  const shares = kinds.map(([shown, read]) => shown.some(state => states.includes(state)) || (read ?? anyReading).some(meets));
  return cells.filter(kind => shares[kind]).length;
}

// Each candidate that is left, with its pictures and all that is recorded of it, but for the states that were seen.
// What the fewest others may show comes first. A unit that a replacement has cured has no symptom left to confirm.
function showToConfirm({left, trail}) {
  const isCure = ({question, leads}) => repairs.includes(question.test) && leads.length === 1 && leads[0].states[0] === FIXED;
  if (trail.some(isCure)) return $("confirming").replaceChildren();
  const seen = new Set(trail.filter(turn => turn.leads.length).map(turn => turn.question.test));
  const others = tests.filter((test, number) => test.cells && !repairs.includes(number) && (test.unit !== null || !seen.has(number)));
  const parts = left.slice(0, MOST_TO_CONFIRM).flatMap(concept => {
    const ranked = others.map(test => [countSharing(test, concept), test.kinds[test.cells[concept]][2]]);
    const facts = ranked.sort((a, b) => a[0] - b[0]).map(([, fact]) => fact).filter(Boolean);
    const own = images(portraits[concept], names[concept]);
    if (!facts.length && !own.length) return [];
    const details = element("details", element("summary", "To confirm ", taxon(concept)), ...own);
    details.append(element("ul", ...facts.map(fact => element("li", fact))));
    details.open = left.length <= 2;
    return [details];
  });
  if (parts.length && left.length > MOST_TO_CONFIRM) parts.push(element("p", `and ${left.length - MOST_TO_CONFIRM} more`));
  $("confirming").replaceChildren(...parts);
}

function showCosts({trail, left}) {
  const paid = turn => (turn.leads.length ? most(turn.leads.map(lead => BigInt(lead.cost))) : 0n);
  const extra = (turn, concept) => BigInt((turn.leads.length && turn.question.targetExtras[concept]) || 0);
  const span = amounts => {
    const [low, high] = [-most(amounts.map(amount => -amount)), most(amounts)];
    return low === high ? showCost(low) : `${showCost(low)} to ${showCost(high)}`;
  };
  const payers = left.length ? left : [-1];  // if none is left, one who pays no extras
  $("trail").replaceChildren(...trail.map(turn => {
    const due = turn.due.map(setup => ` + ${showCost(setups[setup][1])} set-up: ${setups[setup][0]}`).join("");
    const bill = priced && turn.leads.length ? ` paid ${span(payers.map(h => paid(turn) + extra(turn, h)))}${due}` : "";
    return element("li", `${turn.question.text} `, element("strong", said(turn)), element("small", bill));
  }));
  const shared = sum(trail.map(turn => paid(turn) + sum(turn.due.map(setup => BigInt(setups[setup][1])), 0n)), 0n);
  $("spent").textContent = `Cost so far: ${span(payers.map(h => shared + sum(trail.map(turn => extra(turn, h)), 0n)))}`;
  $("spent").hidden = !priced || !trail.length;
}

// The candidates that are ruled out, the latest first, grouped by the answers that did it.
function showRuledOut({trail, left}) {
  const isLeft = new Set(left);
  const fallen = [...new Set([...trail].reverse().flatMap(turn => [...turn.against]))].filter(h => !isLeft.has(h));
  const reasons = new Map();
  for (const h of fallen) {
    const reason = objections(h, trail);
    if (!reasons.has(reason)) reasons.set(reason, []);
    reasons.get(reason).push(nameOf(h));
  }
  fill($("fallen"), `${fallen.length} ruled out`, [...reasons], ([reason, out]) => [element("strong", reason), ` rules out ${out.join("; ")}`]);
}

function show() {
  const place = here(), {question, trail, left} = place;
  const why = place.stoppedShort ? "The partial key ends here, unfinished." : "You have left the key.";
  const some = testsLeftOut ? ` ${testsLeftOut} tests did not fit into this page.` : "";
  $("notice").textContent = `${why} From there on a greedy rule picks the questions, and may ask more than the best would.${some}`;
  $("notice").hidden = place.node !== null;
  $("panel").classList.toggle("done", Boolean(place.finished && left.length));
  for (const id of ["verdict", "confirming"]) $(id).replaceChildren();
  $("hint").replaceChildren(...(question ? [question.hint, ...images(question.pictures, question.text)] : []));
  if (question) {
    const price = question.step ? question.price : priced && `cost at most ${showCost(costliest(question, place))}`;
    $("step").textContent = [question.step && `Step ${question.step}`, price].filter(Boolean).join(" · ");
    $("text").textContent = question.text;
  } else {
    showResult(place);
    if (!guesses) showToConfirm(place);
  }
  showLikeliest(place);
  showAnswers(false);
  showCosts(place);
  $("back").disabled = $("restart").disabled = !trail.length;
  fill($("left"), `${left.length} of ${names.length} left`, left, concept => [taxon(concept), classes ? ` (${classes[concept]})` : ""]);
  showRuledOut(place);
  markTree();
}

// ---- The tree. A subtree is drawn when it is first unfolded.

function subtree(index, lead, way) {
  const node = nodes[index], price = node.price ? ` (${node.price})` : "";
  const label = element("span", node.leads ? `${node.step}. ${node.text}${price}` : node.text);
  const line = [...(lead ? [element("i", `${lead.text} → `)] : []), label];
  if (!node.leads) {
    label.style.background = node.colour;
    return element("div", ...line);
  }
  const jump = element("button", "go"), details = element("details", element("summary", ...line, jump));
  jump.onclick = () => {
    go(way);
    $("text").focus();
  };
  details.unfold = () => {
    details.open = true;
    details.subtrees ??= node.leads.map((each, number) => subtree(each.node, each, [...way, number]));
    if (details.children.length === 1) details.append(element("ul", ...details.subtrees.map(each => element("li", each))));
    return details.subtrees;
  };
  details.ontoggle = () => details.open && details.unfold();
  return details;
}

function markTree() {
  $("tree").querySelector(".current")?.classList.remove("current");
  let at = treeRoot;
  for (const turn of here().trail) {
    if (!turn.question.step || turn.leads.length !== 1) break;
    at = at.unfold()[turn.choice];
  }
  at.unfold?.();
  const label = at.querySelector("span"), frame = $("tree").getBoundingClientRect(), box = at.getBoundingClientRect();
  label.classList.add("current");
  if (box.top < frame.top || box.bottom > frame.bottom) $("tree").scrollTop += box.top - frame.top;
}

function zoom(factor) {
  const size = parseFloat(getComputedStyle($("tree")).fontSize) * factor;
  $("tree").style.fontSize = `${Math.min(30, Math.max(6, size))}px`;
}

const treeRoot = subtree(root, null, []);
$("tree").append(treeRoot);
$("smaller").onclick = () => zoom(0.8);
$("larger").onclick = () => zoom(1.25);
$("unfold").onclick = () => {
  const queue = [treeRoot];
  for (const each of queue) if (queue.length < MOST_UNFOLDED) queue.push(...(each.unfold?.() || []));
};
$("fold").onclick = () => $("tree").querySelectorAll(":scope details details").forEach(each => (each.open = false));
$("back").onclick = () => go(choices().slice(0, -1));
$("restart").onclick = () => go([]);
addEventListener("hashchange", () => location.hash.split("/").slice(1).join() === choices().join() || follow());
$("key").ontoggle = () => $("key").open && !$("plate").children.length && showPlate();
addEventListener("beforeprint", () => {
  $("key").open = true;
  $("key").ontoggle();
});
offerToFetch();
document.querySelector("main").hidden = false;
follow();
