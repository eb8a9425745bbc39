// Opens a page in the Chromium that is on PATH, or that CHROMIUM names.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const launch = () =>
    chromium.launch({
        executablePath:
            process.env.CHROMIUM ??
            execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
        args: ["--disable-gpu", "--disable-quic"],
    });

/**
 * Whatever the page says on its console, throws or asks the network for ends up in `complaints`.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function openPage(browser, file, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 810 }, ...options });
    const address = pathToFileURL(file).href;
    /** @type {string[]} */
    const complaints = [];
    page.setDefaultTimeout(30000);
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack ?? error.message));
    page.on("request", (request) => request.url() !== address && complaints.push(request.url()));
    await page.goto(address);
    if (!complaints.length) await page.locator("#range[data-to]").waitFor();
    return { page, complaints };
}

/**
 * Waits until what was just asked for is drawn.
 * @param {import("playwright-core").Page} page
 */
export const settle = (page) =>
    page.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
