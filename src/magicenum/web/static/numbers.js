// Exact numbers, for the sums that show as you type: 0.1 + 0.2 must be 0.3. A number is {top, bottom, point}.

const gcd = (a, b) => (b ? gcd(b, a % b) : a < 0n ? -a : a);

function reduced(top, bottom, point) {
  const common = gcd(top, bottom);
  return { top: top / common, bottom: bottom / common, point };
}

/** The number in text such as 7, −0.5, 0,5, 1,024, 2/3 or 1½; otherwise null. */
export function parse(text) {
  let plain = text.replace(/[¼-¾⅐-⅞]/, (glyph) => ` ${glyph.normalize("NFKC")}`).replace("⁄", "/").trim();
  const sign = /^[-−–—]/.test(plain) ? -1n : 1n;
  plain = plain.replace(/^[-−–—+] */, "");
  if (/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain)) plain = plain.replaceAll(",", "");
  const fraction = plain.match(/^(?:(\d+) +)?(\d+)\/(0*[1-9]\d*)$/);
  if (fraction) {
    const [whole, top, bottom] = fraction.slice(1).map((digits) => BigInt(digits ?? 0));
    return reduced(sign * (whole * bottom + top), bottom);
  }
  const decimal = plain.match(/^(?=[.,]?\d)(\d*)(?:([.,])(\d*))?$/);
  if (!decimal) return null;
  const [, whole, point, places = ""] = decimal;
  return reduced(sign * BigInt(whole + places), 10n ** BigInt(places.length), point);
}

export function total(numbers) {
  const add = (a, b) => reduced(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom, a.point ?? b.point);
  return numbers.reduce(add, { top: 0n, bottom: 1n });
}

export const key = ({ top, bottom }) => `${top}/${bottom}`;

/** As a decimal if it came from decimals and has an end; otherwise as a fraction. */
export function write({ top, bottom, point }) {
  const [sign, size] = top < 0n ? ["−", -top] : ["", top];
  if (bottom === 1n) return sign + size;
  const places = bottom.toString(2).length;
  const scale = 10n ** BigInt(places);
  if (!point || scale % bottom) return `${sign}${size}/${bottom}`;
  const digits = String((size * scale) / bottom).padStart(places + 1, "0");
  return sign + digits.slice(0, -places) + point + digits.slice(-places).replace(/0+$/, "");
}
