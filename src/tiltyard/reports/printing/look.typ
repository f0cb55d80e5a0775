// Colours, and the small parts that every printout shares.

#let data = json(bytes(sys.inputs.document))
#let ink = rgb("#2a1f17")
#let faint = rgb("#66564a")
#let hairline = 0.4pt + rgb("#b5a68c")
#let gilt = rgb("#c99a35")
#let accent = rgb(data.accent)
#let wash = accent.lighten(91%)

// A word too long for its line may break anywhere.
#let loose(words, longest: 18) = words.replace(
  regex("\\S{" + str(longest) + ",}"),
  found => found.text.clusters().join("\u{200b}"),
)

#let tag(words, fill: faint) = text(fill: fill, tracking: 0.04em, smallcaps(lower(loose(words))))
#let arms(height) = image(bytes(data.arms), format: "svg", height: height)

// Fills the space that it is given, at the largest scale up to `most` at which `body` fits.
#let fitted(body, most: 1.0, at: top) = layout(space => {
  let factor = most
  let laid-out(factor) = block(width: space.width / factor, body)
  while measure(laid-out(factor)).height * factor > space.height and factor > 0.02 {
    factor *= 0.94
  }
  let whole = block(height: measure(laid-out(factor)).height, laid-out(factor))
  let scaled = scale(factor * 100%, origin: top + left, whole)
  let slack = space.height - measure(whole).height * factor
  block(width: space.width, height: space.height, {
    place(top + left, dy: if at == horizon { slack / 2 } else { 0pt }, scaled)
  })
})

// A pavilion's scalloped edge, as under the browser's banner.
#let valance(scallop) = layout(space => {
  let count = 2 * int(space.width / scallop / 2) + 1
  let (width, drop) = (space.width / count, scallop * 0.42)
  block(width: 100%, height: drop, {
    for index in range(count) {
      place(top + left, dx: index * width, curve(
        fill: if calc.even(index) { accent } else { gilt },
        curve.cubic((width * 0.1, drop * 1.3), (width * 0.9, drop * 1.3), (width, 0pt)),
        curve.close(mode: "straight"),
      ))
    }
    place(top + left, line(length: 100%, stroke: 0.8pt + accent))
  })
})

#let banner(kind, title, height) = grid(
  columns: (auto, 1fr),
  rows: height,
  column-gutter: height * 0.2,
  align: horizon,
  arms(height * 0.92),
  fitted(at: horizon, {
    set par(leading: 0.3em, spacing: height * 0.11)
    par(text(size: height * 0.17 + 3pt, tag(kind, fill: accent)))
    par(text(size: height * 0.42, weight: "bold", loose(title, longest: 12)))
  }),
)

#let credit = [#if data.credit != "" [#data.system: #data.credit] #data.ours]
