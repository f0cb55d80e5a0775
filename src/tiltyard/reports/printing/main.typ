// Lays out the JSON in `sys.inputs.document`, whose shape follows engine/printables.py.

#import "look.typ": *
#import "blocks.typ": blocks, prose
#import "tokens.typ": tokens

#let (width, height) = data.paper.map(inches => inches * 1in)
#set document(title: data.system + ": " + data.title, keywords: "Printed by Tiltyard")
#set page(width: width, height: height)
#set text(font: "Libertinus Serif", size: 10pt, fill: ink)
#set par(leading: 0.5em, spacing: 0.85em)

#let card(face) = pad(0.11in, block(
  width: 100%, height: 100%, inset: 0.085in, radius: 5pt, stroke: 0.9pt + accent,
  grid(
    columns: 100%,
    rows: (auto, auto, 1fr, 0.21in),
    row-gutter: (3pt, 7pt, 3pt),
    banner(face.kind, face.title, 0.46in),
    valance(9pt),
    fitted(blocks(face), most: 1.12),
    fitted(at: horizon, {
      set text(size: 5.5pt, fill: faint)
      align(center, par(leading: 0.35em, credit))
    }),
  ),
))

// Ticks in the margins, and a small cross wherever two cuts meet.
#let cut-marks(xs, ys) = {
  let mark(x, y, angle, length) = place(
    top + left, line(start: (x, y), angle: angle, length: length, stroke: 0.3pt + black),
  )
  for x in xs {
    mark(x, ys.first() - 4pt, -90deg, 14pt)
    mark(x, ys.last() + 4pt, 90deg, 14pt)
    for y in ys {
      mark(x - 2pt, y, 0deg, 4pt)
      mark(x, y - 2pt, 90deg, 4pt)
    }
  }
  for y in ys {
    mark(xs.first() - 4pt, y, 180deg, 14pt)
    mark(xs.last() + 4pt, y, 0deg, 14pt)
  }
}

#let deck() = {
  let (wide, tall) = data.size.map(inches => inches * 1in)
  let (x, y) = ((width - data.across * wide) / 2, (height - data.down * tall) / 2)
  let marks = cut-marks(
    range(data.across + 1).map(index => x + index * wide),
    range(data.down + 1).map(index => y + index * tall),
  )
  for faces in data.cards.chunks(data.across * data.down) {
    page(margin: 0pt, foreground: marks, place(dx: x, dy: y, grid(
      columns: (wide,) * data.across, rows: tall, ..faces.map(card),
    )))
  }
}

#let margin = (x: 0.55in, top: 1.45in, bottom: 0.8in)
#let leaf(kind, title, body) = page(
  margin: margin,
  header-ascent: 0.18in,
  header: stack(spacing: 5pt, banner(data.system + " · " + kind, title, 0.62in), valance(16pt)),
  footer-descent: 0.1in,
  footer: block(width: 100%, inset: (top: 4pt), stroke: (top: hairline), {
    text(size: 7.5pt, fill: faint, credit)
  }),
  body,
)

#if data.type == "Deck" {
  deck()
} else if data.type == "Tokens" {
  let room = (width: width - 2 * margin.x, height: height - margin.top - margin.bottom)
  leaf(data.title, data.encounter, tokens(room))
} else {
  for face in data.pages {
    leaf(face.kind, face.title, block(width: 100%, height: 100%, fitted(most: 1.1, {
      blocks(face)
      if data.house_rules != "" { prose("House rules: " + data.house_rules + ".", "note") }
    })))
  }
}
