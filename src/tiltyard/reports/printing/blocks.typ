// How each kind of block is drawn. Sizes are in ems, so one drawing serves a card and a page.

#import "look.typ": *

// A space at which a line may break, and which leaves the line as tall as it was.
#let gap = text(size: 2em, top-edge: "baseline", " ")

#let subheading(words, aside) = block(
  width: 100%, above: 1.2em, below: 0.7em, inset: (bottom: 0.35em), stroke: (bottom: 0.6pt + gilt),
  {
    text(size: 1.15em, weight: "bold", fill: accent, loose(words))
    h(0.8em)
    emph(loose(aside))
  },
)

#let prose(words, voice) = {
  let words = loose(words)
  if voice == "flavour" {
    block(width: 100%, inset: 0.6em, radius: 2pt, fill: wash, align(center, emph(words)))
  } else if voice == "note" {
    par(text(size: 0.85em, fill: faint, words))
  } else {
    par(if voice == "stressed" { strong(words) } else { words })
  }
}

#let stats(it) = grid(
  columns: (1fr,) * it.across,
  gutter: 0.45em,
  ..it.values.map(((name, value)) => block(
    width: 100%, inset: (y: 0.5em), radius: 2pt, stroke: hairline,
    align(center, stack(spacing: 0.4em, text(size: 1.45em, strong(value)), tag(name))),
  )),
)

#let most-boxes = 120
#let boxes(count) = if count > most-boxes {
  rect(width: 100%, height: 2.2em, radius: 2pt, stroke: hairline)
} else {
  set par(leading: 0.25em)
  let tick = box(width: 0.88em, height: 0.88em, stroke: 0.45pt + faint)
  range(0, count, step: 5).map(first => box(tick * calc.min(5, count - first))).join(gap)
}

#let tracks(it) = grid(
  columns: (auto, auto, 1fr),
  column-gutter: 0.7em,
  row-gutter: 0.7em,
  align: (horizon, horizon + right, horizon),
  ..it.amounts.map(((name, most)) => (
    strong(text(fill: accent, name)), text(size: 1.45em, strong(most)), boxes(int(most)),
  )).flatten(),
)

#let terms(it) = if it.meanings.len() > 0 {
  grid(
    columns: (auto, 1fr) * it.across,
    column-gutter: 0.6em,
    row-gutter: 0.6em,
    ..it.meanings.map(((term, meaning)) => (
      strong(text(fill: accent, loose(term))), loose(meaning),
    )).flatten(),
  )
}

#let squares(rows, room) = {
  let side = room / calc.max(rows.len(), rows.first().len(), 7)
  // Only the front row of a large token has arrows.
  let front = rows.position(row => "^" in row)
  let marks = rows.enumerate().map(((index, row)) => {
    if index == front { row } else { row.replace("^", "#") }
  }).join().clusters()
  let looks = (
    "#": grid.cell(fill: ink)[],
    ".": grid.cell(fill: luma(236))[],
    "*": grid.cell(fill: accent.lighten(42%))[],
    ":": grid.cell(fill: luma(236), circle(radius: side * 0.2, fill: ink)),
    "^": grid.cell(fill: ink, polygon(
      fill: white, (side * 0.3, 0em), (side * 0.6, side * 0.6), (0em, side * 0.6),
    )),
  )
  grid(
    columns: (side,) * rows.first().len(),
    rows: side,
    align: center + horizon,
    stroke: 0.4pt + white,
    ..marks.map(mark => looks.at(mark)),
  )
}

#let diagram(it) = layout(space => {
  let room = calc.min(space.width * 0.94, 8.5em.to-absolute())
  set align(center)
  set par(spacing: 0.5em, leading: 0.35em)
  par(strong(loose(it.title)))
  block(height: room, spacing: 0.5em, align(horizon, squares(it.squares, room)))
  let figures = it.figures.map(((name, value)) => box[#tag(name) #strong(value)])
  par(text(size: 0.92em, figures.join(gap)))
  let note = it.note.replace(regex(" (\\d)"), found => "\u{a0}" + found.captures.first())
  par(text(size: 0.85em, fill: faint, note))
})

#let diagrams(it) = grid(
  columns: (1fr,) * it.across,
  column-gutter: 0.6em,
  row-gutter: 1.2em,
  ..it.diagrams.map(diagram),
)

#let shades = ("none": white, light: gilt.lighten(72%), middle: accent.lighten(62%), dark: accent)
#let sign(it, size) = if it == none { table.cell(fill: luma(246))[] } else {
  let colour = if it.shade == "dark" { white } else { ink }
  let words = loose(it.text, longest: 9)
  table.cell(fill: shades.at(it.shade), text(size: size, fill: colour, words))
}

// A rough width, so that tables side by side can share the width fairly.
#let breadth(it) = {
  let longest(words) = calc.max(3, ..words.map(word => calc.min(word.clusters().len(), 9)))
  let signs = it.cells.flatten().filter(cell => cell != none).map(cell => cell.text)
  longest(it.rows) * 1.2 + 3 + it.columns.len() * (longest(signs) + 1)
}

#let crib(it, size, airy) = {
  block(below: 0.3em, strong(it.caption))
  table(
    columns: (auto, auto) + (1fr,) * it.columns.len(),
    align: center + horizon,
    inset: (x: 0.15em, y: if airy { 0.55em } else { 0.32em }),
    stroke: (x, y) => if x > 1 and y > 1 { hairline },
    table.cell(colspan: 2, rowspan: 2)[],
    table.cell(colspan: it.columns.len(), text(size: 0.85em, tag(it.axes.last()))),
    ..it.columns.map(strong),
    table.cell(
      rowspan: it.rows.len(),
      rotate(-90deg, reflow: true, box(width: 7em, text(size: 0.85em, tag(it.axes.first())))),
    ),
    ..it.rows.zip(it.cells).map(((row, cells)) => (
      table.cell(align: right + horizon, inset: (right: 0.4em), strong(row)),
      ..cells.map(cell => sign(cell, size)),
    )).flatten(),
  )
}

#let cribs(it) = layout(space => {
  let said = none
  let rows = it.groups.map(group => group.tables.first().rows.len()).sum(default: 0)
  let widest = calc.max(1, ..it.groups.map(group => group.tables.map(breadth).sum()))
  let size = calc.min(0.9 * text.size, 1.7 * space.width / widest)
  for group in it.groups {
    subheading(group.title, "")
    if group.about != said { prose(group.about, "note") }
    said = group.about
    grid(
      columns: group.tables.map(one => breadth(one) * 1fr),
      gutter: 1.1em,
      ..group.tables.map(one => crib(one, size, rows < 18)),
    )
  }
  prose(it.method, "stressed")
})

#let drawings = (
  Heading: it => subheading(it.text, it.aside),
  Prose: it => prose(it.text, it.voice),
  Stats: stats,
  Tracks: tracks,
  Terms: terms,
  Diagrams: diagrams,
  Cribs: cribs,
)
#let blocks(face) = for it in face.blocks { drawings.at(it.type)(it) }
