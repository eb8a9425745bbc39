// node check.js SCENARIO PAGE [REPORT]: uses a page as a person would. tests/view.bats makes the pages.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { launch, openPage, settle } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const [scenario, file, reportFile] = process.argv.slice(2);
const [GUTTER, MARGIN, FIRST_LANE] = [132, 10, 38];

/** @param {Page} page */
async function range(page) {
    await settle(page);
    const { from, to } = await page.locator("#range").evaluate((output) => ({ ...output.dataset }));
    return { from: Number(from), to: Number(to), length: Number(to) - Number(from) };
}

/** @param {number} actual @param {number} wanted @param {number} share */
const assertNear = (actual, wanted, share = 0.01) =>
    assert.ok(Math.abs(actual - wanted) <= share * wanted, `${actual} is not near ${wanted}`);

/** @param {Page} page @param {string} selector @param {string | RegExp} text */
const shows = (page, selector, text) =>
    page.locator(selector).filter({ hasText: text }).first().waitFor();

/** @param {Page} page @param {number} share Of the visible time. @param {number} y */
async function point(page, share, y) {
    const box = await page.locator("#timeline").boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + GUTTER + share * (box.width - GUTTER - MARGIN), box.y + y);
}

/**
 * All that the tooltip says on the way down the timeline.
 * @param {Page} page
 * @param {number} share
 */
const sweep = (page, share) =>
    page.locator("#timeline").evaluate(
        (canvas, [part, gutter, margin]) => {
            const { left, top, width, height } = canvas.getBoundingClientRect();
            const said = new Set();
            for (let y = 0; y < height; y += 2) {
                const clientX = left + gutter + part * (width - gutter - margin);
                canvas.dispatchEvent(
                    new PointerEvent("pointermove", { clientX, clientY: top + y }),
                );
                said.add(document.getElementById("tooltip")?.innerText);
            }
            return [...said].join("\n");
        },
        [share, GUTTER, MARGIN],
    );

/** @param {Page} page @param {number} share @param {number} y */
async function pixel(page, share, y) {
    await settle(page);
    return page.locator("#timeline").evaluate(
        (canvas, [part, down, gutter, margin]) => {
            const x = gutter + part * (canvas.clientWidth - gutter - margin);
            const context = new OffscreenCanvas(1, 1).getContext("2d");
            context?.drawImage(/** @type {HTMLCanvasElement} */ (canvas), -Math.round(x), -down);
            return `rgb(${context?.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
        },
        [share, y, GUTTER, MARGIN],
    );
}

/** @param {Page} page */
async function checkHover(page) {
    const said = (await sweep(page, 0.3)) + (await sweep(page, 0.55)) + (await sweep(page, 0.7));
    for (const text of [
        "MPI_Recv",
        "500 µs from 0.100 ms, on rank 0",
        "src/solver.c:12, called from solve",
        "Waited 400 µs: late sender",
        "for rank 1, MPI_Send solver.c:20",
        "Message of 64 B",
        "tag 5 on world",
        "Sample in relax",
        "src/relax.c:8",
        "cycles: 200 k/s",
        "power: 50 W",
        '</script><b>"=1+1',
    ]) {
        assert.ok(said.includes(text), `no "${text}" in ${said}`);
    }
    await point(page, 0.9, FIRST_LANE);
    await shows(page, "#tooltip", '</script><b>"=1+1');
}

/** @param {Page} page */
async function checkMoving(page) {
    assertNear((await range(page)).length, 1e-3);
    await point(page, 0.25, FIRST_LANE);
    await page.mouse.wheel(0, -600);
    await page.waitForFunction(() => Number(document.getElementById("range")?.dataset.from) > 0);
    const zoomed = await range(page);
    assertNear(zoomed.from + zoomed.length / 4, 250e-6);
    assert.ok(zoomed.length < 0.5e-3);
    await page.locator("#functions li", { hasText: "MPI_Test" }).waitFor({ state: "detached" });
    await page.mouse.down();
    await point(page, 0.05, FIRST_LANE);
    await page.mouse.up();
    assertNear((await range(page)).from, zoomed.from + 0.2 * zoomed.length);
    await page.keyboard.press("ArrowLeft");
    assertNear((await range(page)).from, zoomed.from);
    await page.keyboard.press("+");
    assertNear((await range(page)).length, 0.6 * zoomed.length);
    await page.keyboard.press("0");
    assertNear((await range(page)).length, 1e-3);
    await page.locator("#findings button", { hasText: "Late sender" }).press("Enter");
    await page.keyboard.press("+");
    const found = await range(page);
    assert.ok(found.from < 300e-6 && found.to < 900e-6 && found.length > 400e-6);
    await page.keyboard.press("0");
}

/** @param {Page} page */
async function checkSearch(page) {
    const swatch = page.locator("#functions li", { hasText: "</script>" }).locator(".swatch");
    const colour = await swatch.evaluate((each) => each.style.background);
    assert.equal(await pixel(page, 0.9, FIRST_LANE), colour);
    await page.keyboard.press("/");
    await page.keyboard.type("SOLVER.c:20");
    await shows(page, "#matches", /^1 call$/);
    assert.notEqual(await pixel(page, 0.9, FIRST_LANE), colour);
    await page.keyboard.press("Enter");
    await shows(page, "#tooltip", "MPI_Send");
    assertNear((await range(page)).from, 450e-6);
    await page.keyboard.type("9");
    await shows(page, "#matches", "no match");
    await page.keyboard.press("Escape");
    await page.keyboard.press("0");
    assert.equal(await pixel(page, 0.9, FIRST_LANE), colour);
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
const scenarios = {
    async small(page) {
        assert.equal(await page.locator("h1").textContent(), '</script><b>"=1+1');
        await shows(page, "#functions li", "=café\ufffd[31m\ufffd<!--");
        await shows(page, "#samples li", "relax relax.c:8");
        await shows(page, "#notes li", "rank 1: =café");
        assert.equal(await page.locator("b", { hasText: /^"=1\+1/ }).count(), 0);
        assert.ok(await page.locator("#notice").isHidden());
        await checkHover(page);
        await checkMoving(page);
        await checkSearch(page);
        for (const key of ["ArrowDown", "ArrowDown"]) await page.locator("#matrix").press(key);
        await shows(page, "#matrix-caption", "From rank 1 to rank 0: 1 message of 64 B");
        const background = () =>
            page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        const light = await background();
        await page.emulateMedia({ colorScheme: "dark" });
        await shows(page, "#theme", "Light");
        assert.notEqual(await background(), light);
        await page.locator("#shows-path").check();
        await page.locator("#fits").check();
        await settle(page);
    },

    async summarised(page) {
        await shows(page, "#notice", /Summarised: [\d,]+ calls shorter than .* --from /);
        /** @type {{functions: {function: string, own_seconds: number, calls: number}[]}} */
        const report = JSON.parse(readFileSync(reportFile, "utf8"));
        assert.equal(report.functions.length, 4);
        for (const { function: name, own_seconds: seconds, calls } of report.functions) {
            const figure = page
                .locator("#functions li", { hasText: name })
                .locator(".figure")
                .first();
            const [number, unit] = (await figure.innerText()).split(" ");
            assertNear(Number(number) * (unit === "s" ? 1 : 1e-3), seconds, 0.005);
            await page.locator("#search").fill(name);
            await shows(page, "#matches", `${calls.toLocaleString("en-US")} calls`);
        }
        assert.ok(/short calls?, .* on rank 99\b/.test(await sweep(page, 0.5)));
        await page.locator("#findings button").first().click();
        assert.ok((await range(page)).length < 1e-3);
        assert.ok(!(await page.locator("#fits").isChecked()));
    },

    async part(page) {
        await shows(
            page,
            "#notice",
            /^This page holds a part of the trace; the findings are of all of it. $/,
        );
        const { from, to } = await range(page);
        assertNear(from, 2e-3);
        assertNear(to, 3e-3);
        await shows(page, "#matrix-caption", "60 messages");
    },

    async killed(page) {
        await shows(page, "#findings .grave", "deadlock");
        await shows(
            page,
            "#stands li",
            "rank 1 in MPI_Recv at a.c:9, waiting to receive from rank 0",
        );
        assert.match(await sweep(page, 0.95), /MPI_Recv[^]*Had not returned/);
    },

    async opens(page) {
        await sweep(page, 0.5);
        await page.keyboard.press("f");
        await settle(page);
    },
};

const browser = await launch();
try {
    const { page, complaints } = await openPage(browser, file);
    assert.deepEqual(complaints, []);
    await scenarios[scenario](page);
    assert.deepEqual(complaints, []);
} finally {
    await browser.close();
}
