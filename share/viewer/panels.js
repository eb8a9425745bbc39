// The text around the timeline: facts, findings, and the summaries that follow the visible range.
import { colourOf } from "./colours.js";
import {
    absentRegions,
    binTicks,
    calls,
    clockOf,
    data,
    eachItem,
    regionCount,
    regionName,
    regionOfCall,
    samples,
    secondsOf,
    shortLine,
    sums,
    threadRows,
} from "./data.js";
import { drawn } from "./arrows.js";
import {
    asCount,
    asDuration,
    asInteger,
    asPercent,
    asTime,
    element,
    make,
    printable,
    swatch,
} from "./format.js";
import { state } from "./state.js";

/** @typedef {{name: string, query: string, colour: string, amount: number, figure: string}} Bar */

const MOST_BARS = 10;
const GRAVE = ["deadlock", "unfinished", "faults"];

/**
 * The ticks of each region, plus 1, without those of the regions inside it.
 * @param {number} from
 * @param {number} to
 */
export function ownTicks(from, to) {
    const ticks = new Float64Array(regionCount + 1);
    /** @param {number} start @param {number} end */
    const overlap = (start, end) => Math.max(Math.min(end, to) - Math.max(start, from), 0);
    for (const row of threadRows) {
        ticks[0] += overlap(row.first, row.last);
        eachItem(calls, row, from, to, (i) => {
            const inView = overlap(calls.start[i], calls.end[i]);
            ticks[regionOfCall[i] + 1] += inView;
            ticks[calls.details[1][i]] -= inView;
        });
        eachItem(sums, row, from, to, (i) => {
            const inView =
                (sums.details[3][i] * overlap(sums.start[i], sums.end[i])) /
                (sums.end[i] - sums.start[i]);
            ticks[sums.details[0][i] + 1] += inView;
            ticks[sums.details[1][i]] -= inView;
        });
    }
    return ticks;
}

/** @param {string} id @param {Bar[]} bars @param {(query: string) => void} find */
function fillBars(id, bars, find) {
    const total = bars.reduce((sum, bar) => sum + bar.amount, 0);
    bars.sort((a, b) => b.amount - a.amount);
    const items = bars.slice(0, MOST_BARS).map(({ name, query, colour, amount, figure }) => {
        const bar = make("span", "bar");
        Object.assign(bar.style, {
            width: `${(100 * amount) / bars[0].amount}%`,
            background: colour,
        });
        const figures = [figure, asPercent(amount / total)].map((text) =>
            make("span", "figure", text),
        );
        const entry = make(
            query ? "button" : "div",
            "",
            swatch(colour),
            make("span", "", name),
            ...figures,
            bar,
        );
        entry.title = printable(name);
        entry.onclick = () => find(query);
        return make("li", "", entry);
    });
    const rest = bars.slice(MOST_BARS).reduce((sum, bar) => sum + bar.amount, 0);
    const more = [`${asInteger(bars.length - MOST_BARS)} more`, "", asPercent(rest / total)];
    if (rest)
        items.push(
            make(
                "li",
                "",
                make(
                    "div",
                    "",
                    make("span", ""),
                    ...more.map((text, i) => make("span", i ? "figure" : "", text)),
                ),
            ),
        );
    element(id, HTMLUListElement).replaceChildren(...items);
}

/** @param {(query: string) => void} find */
export function showSummaries(find) {
    /** @type {Bar[]} */
    const functions = [];
    ownTicks(state.from, state.to).forEach((amount, slot) => {
        if (amount < 0.5 || absentRegions.includes(slot - 1)) return;
        const query = slot ? data.regions[slot - 1][0] : "";
        const figure = asDuration(secondsOf(amount));
        functions.push({
            name: slot ? query : "Computation between calls",
            query,
            colour: colourOf(slot - 1),
            amount,
            figure,
        });
    });
    fillBars("functions", functions, find);

    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const row of threadRows) {
        eachItem(samples, row, state.from, state.to, (i) => {
            counts.set(
                samples.details[0][i],
                (counts.get(samples.details[0][i]) ?? 0) + 2 ** data.lists.samples.level,
            );
        });
    }
    /** @type {Map<string, Bar>} */
    const lines = new Map();
    for (const [context, count] of counts) {
        const site = data.contexts[context];
        const name = `${regionName(site)} ${shortLine(site)}`;
        const amount = count + (lines.get(name)?.amount ?? 0);
        const figure = `${data.lists.samples.level ? "~" : ""}${asInteger(amount)}`;
        lines.set(name, {
            name,
            query: regionName(site),
            colour: colourOf(site[0]),
            amount,
            figure,
        });
    }
    fillBars("samples", [...lines.values()], find);
}

/** What the page leaves out or sums, in words. */
function omissions() {
    const { lists } = data;
    return [
        lists.sums.count &&
            `${asCount(lists.calls.offered - lists.calls.count, "call")} shorter than ` +
                `${asDuration(secondsOf(lists.calls.level))} are summed over every ${asDuration(secondsOf(binTicks))}`,
        lists.messages.level &&
            `1 in ${asInteger(2 ** lists.messages.level)} messages has an arrow`,
        lists.samples.level && `1 in ${asInteger(2 ** lists.samples.level)} samples is kept`,
        lists.marks.level && `1 in ${asInteger(2 ** lists.marks.level)} flushes and gaps is marked`,
        lists.waits.level &&
            `waits under ${asDuration(secondsOf(lists.waits.level))} are not marked`,
        lists.path.level &&
            `the critical path shows only stretches of ${asDuration(secondsOf(lists.path.level))} or more`,
        lists.counters.level &&
            `counters are averaged over ${asDuration(secondsOf(2 ** lists.counters.level))}`,
    ].filter(Boolean);
}

export function showRange() {
    const [from, to] = [state.from, state.to].map(clockOf);
    const range = element("range", HTMLOutputElement);
    range.value = `${asTime(from, (to - from) / 100, to)} to ${asTime(to, (to - from) / 100, to)} (${asDuration(to - from)})`;
    Object.assign(range.dataset, { from, to });
    const notice = element("notice", HTMLParagraphElement);
    const left = omissions();
    const digits = Math.min(Math.max(Math.ceil(3 - Math.log10(to - from)), 0), 9);
    const command = `ranktrace view ${data.trace} --from ${from.toFixed(digits)}s --to ${to.toFixed(digits)}s`;
    const partial = data.isPart
        ? "This page holds a part of the trace; the findings are of all of it. "
        : "";
    notice.hidden = !left.length && !partial;
    notice.replaceChildren(partial);
    if (left.length) {
        notice.append(
            make("b", "", "Summarised: "),
            `${left.join("; ")}. For full detail, zoom in and run `,
            make("code", "", command),
            ", with --ranks if need be.",
        );
    }
    const arrows = element("arrows", HTMLParagraphElement);
    arrows.hidden = !data.lists.messages.count;
    arrows.textContent = !state.showsMessages
        ? "Arrows are off."
        : drawn.arrows.length < drawn.arrowsInView
          ? `${asInteger(drawn.arrows.length)} of the ${asCount(drawn.arrowsInView, "arrow")} in view are drawn; zoom in for the rest.`
          : `${asCount(drawn.arrowsInView, "arrow")} in view.`;
}

/**
 * @param {string} id
 * @param {import("./data.js").Note[]} notes
 * @param {(place: import("./data.js").Place) => (() => void) | null} linkTo
 */
function fillNotes(id, notes, linkTo) {
    element(`${id}-pane`, HTMLElement).hidden = !notes.length;
    const items = notes.map(({ kind, text, place }) => {
        const show = place && linkTo(place);
        const [, lead, rest] =
            id === "findings"
                ? (/^([\w ]{1,36}:)(.*)$/s.exec(text) ?? ["", "", text])
                : ["", kind, ` ${text}`];
        const entry = make(
            show ? "button" : "div",
            GRAVE.includes(kind) ? "grave" : "",
            make("b", "", lead),
            rest,
        );
        entry.onclick = show;
        return make("li", "", entry);
    });
    element(id, HTMLUListElement).replaceChildren(...items);
}

/** @param {(place: import("./data.js").Place) => (() => void) | null} linkTo */
export function showFacts(linkTo) {
    const title = printable(data.program || data.trace);
    document.title = `${title} – ranktrace`;
    element("title", HTMLHeadingElement).textContent = title;
    const facts = [
        [asInteger(data.ranks), data.rows[0]?.[3] ? "process" : "rank"].map((word, i) =>
            i && data.ranks !== 1 ? `${word}${word === "process" ? "es" : "s"}` : word,
        ),
        [asDuration(data.seconds), ""],
        [asInteger(data.events), "events"],
    ];
    if (data.efficiency && data.rows.length > 1) {
        facts.push([asPercent(data.efficiency.parallel_efficiency), "parallel efficiency"]);
        facts.push([asPercent(data.efficiency.load_balance), "load balance"]);
    }
    element("facts", HTMLParagraphElement).append(
        ...facts.map(([figure, noun]) => make("span", "", make("b", "", figure), ` ${noun}`)),
    );
    fillNotes("findings", data.findings, linkTo);
    fillNotes("stands", data.stands, linkTo);
    fillNotes("notes", data.notes, linkTo);
    element("samples-pane", HTMLElement).hidden = !data.lists.samples.count;
}
