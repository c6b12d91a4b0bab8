// Numbers as text. Null stands for a figure that is not known.

const UNKNOWN = "\u2013";

function digits(x, count = 3) {
  if (x === null || x === undefined) return UNKNOWN;
  const rounded = Number(x.toPrecision(count));
  const plain = x === 0 || (Math.abs(x) >= 1e-3 && Math.abs(x) < 1e6);
  return plain ? String(rounded) : rounded.toExponential().replace("+", "");
}

/** In full, for as long as a double holds every digit. */
function whole(x) {
  if (x === null || x === undefined) return UNKNOWN;
  return x < 1e15 ? x.toLocaleString("en-US", { maximumFractionDigits: 1 }) : digits(x, 4);
}

const brief = (x) => (x < 1e7 ? whole(x) : digits(x));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function percent(share) {
  return share > 0 && share < 5e-4 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function duration(seconds) {
  const units = [
    ["years", 31557600],
    ["days", 86400],
    ["hours", 3600],
    ["min", 60],
    ["s", 1],
  ];
  const [unit, length] =
    units.find(([, size]) => seconds >= 2 * size) ??
    (seconds >= 1e-3 ? ["ms", 1e-3] : ["\u00b5s", 1e-6]);
  return `${digits(seconds / length)} ${unit}`;
}

/** A real or complex result or a list of them, to two digits past its error bar if it has one. */
function reading(z, within) {
  if (z === null || z.re === null) return UNKNOWN;
  if (typeof z === "string") return z;
  if (Array.isArray(z)) return `[${z.map((entry) => reading(entry, within)).join(", ")}]`;
  if (typeof z !== "number") {
    const imaginary = reading(z.im, within);
    return `${reading(z.re, within)}${imaginary.startsWith("-") ? "" : "+"}${imaginary}j`;
  }
  if (!(within > 0)) return Number.isSafeInteger(z) ? String(z) : digits(z, 12);
  const last = Math.floor(Math.log10(within)) - 2;
  if (last < 0 && last > -9 && Math.abs(z) < 1e6) return z.toFixed(-last);
  const first = Math.floor(Math.log10(Math.max(Math.abs(z), within)));
  return digits(z, Math.min(17, first - last + 1));
}
