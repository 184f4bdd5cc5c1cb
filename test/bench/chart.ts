const [LEFT, ROW, PER_DECADE] = [300, 22, 170];

/** A bar for each ratio of Contour's figure to ours, on a logarithmic scale. */
export function chartOf(ratios: readonly (readonly [string, number])[]): string {
  const x = (ratio: number): number => Math.round(LEFT + (Math.log10(ratio) + 0.3) * PER_DECADE);
  const bottom = 40 + ratios.length * ROW;
  const grid = [1, 10, 100].map(
    (tick) =>
      `<path d="M${x(tick)} 34V${bottom}" stroke="#bbb"/><text x="${x(tick)}" y="${bottom + 16}" text-anchor="middle">${tick}×</text>`,
  );
  const bars = ratios.map(([name, ratio], index) => {
    const [y, from, to] = [40 + index * ROW, Math.min(x(1), x(ratio)), Math.max(x(1), x(ratio))];
    const bar = `<rect x="${from}" y="${y}" width="${to - from}" height="15" fill="${ratio < 1 ? "#c0563b" : "#2b6cb0"}"/>`;
    return `<text x="${LEFT}" y="${y + 12}" text-anchor="end">${name}</text>${bar}<text x="${to + 5}" y="${y + 12}">${Number(ratio.toPrecision(2))}×</text>`;
  });
  const title = "Contour's figure divided by Bulkhead's";
  return `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="${bottom + 26}" font-family="sans-serif" font-size="12" role="img">
<title>${title}</title><rect width="100%" height="100%" fill="#fff"/>
<text x="400" y="20" text-anchor="middle" font-size="14">${title}</text>
${[...grid, ...bars].join("\n")}
</svg>
`;
}
