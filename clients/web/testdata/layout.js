/**
 * Says what is wrong with the page's layout on a screen that is 360 pixels wide.
 * @param {number} fontSize the browser's
 * @returns {Promise<string[]>}
 */
async function layoutFaults(fontSize) {
  await document.fonts.ready;
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  /** @type {Set<string>} */
  const faults = new Set();
  /** @param {Element} element @param {string} fault @returns {void} */
  const note = (element, fault) => void faults.add(`${element.localName}#${element.id}.${element.getAttribute("class")} "${element.textContent?.slice(0, 30)}" ${fault}`);

  if (innerWidth !== 360) faults.add(`the page is ${innerWidth} wide`);
  if (parseFloat(getComputedStyle(document.body).fontSize) !== fontSize) faults.add("the text does not follow the browser's size");
  for (const element of document.querySelectorAll("body *")) {
    if (!element.checkVisibility() || element.closest(".katex, svg *")) continue;
    const box = (element.matches("[type=checkbox]") ? element.closest("label") ?? element : element).getBoundingClientRect();
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const scrollsSideways = element.closest(".maths");
    if (hasText && parseFloat(getComputedStyle(element).fontSize) < 12) note(element, "has text under 12 px");
    if (element.matches("a, button, input, select, textarea, summary") && Math.min(box.width, box.height) < 43.5) note(element, `is a target of ${box.width} by ${box.height}`);
    if (!scrollsSideways && (box.left < -0.5 || box.right > 360.5)) note(element, "is off the screen");
    if (element.matches(".scroll, .card, .reply, nav a") && element.scrollWidth > element.clientWidth) note(element, "is too narrow for what it holds");
    if (element.matches("nav, .composer form") && box.bottom > innerHeight + 0.5) note(element, "is below the screen");
    if (element.matches(".scroll") && box.height < 120) note(element, `is only ${box.height} high`);
  }
  return [...faults];
}
