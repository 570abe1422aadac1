// Numbers as the text format writes them (report/analyse/words.cpp).

// Unlike toFixed, a tie goes to the even digit.
function fixed(number, decimals) {
  const [, kept] = number.toFixed(decimals + 30).match(/^(.*[02468])\.?50{29}$/) ?? [];
  return kept ?? number.toFixed(decimals);
}

function scaled(number, step, units) {
  let unit = 0;
  for (; number >= step - 0.5 && unit + 1 < units.length; ++unit) number /= step;
  const decimals = unit === 0 || number >= 99.95 ? 0 : number < 9.995 ? 2 : 1;
  return `${fixed(number, decimals)} ${units[unit]}`;
}

function duration(nanoseconds) {
  const hours = nanoseconds / 3600e9;
  if (hours >= 2) return `${fixed(hours, hours < 100 ? 1 : 0)} h`;
  return scaled(nanoseconds, 1000, ["ns", "us", "ms", "s"]);
}

const seconds = (time) => duration(Math.floor(time * 1e9));
const byteSize = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
const commas = (number) => number.toLocaleString("en-US", {maximumFractionDigits: 1});
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${fixed(share * 100, share > 0 && share < 0.0995 ? 1 : 0)}%`;
const ratio = (part, whole) => (whole ? part / whole : 0);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
