// Quadrant tokens. A side has a tincture and, for black and white, a shape.

#import "look.typ": *

#let badge(side, width, mark) = {
  let paint = (fill: white, stroke: 0.7pt + ink)
  let corners = (0, 4, 6, 3, 5, 8).at(calc.rem(side, 6))
  box(width: width, height: width, {
    place(center + horizon, if corners == 0 { circle(width: width * 0.86, ..paint) } else {
      let corner(index) = {
        let angle = 360deg * index / corners
        (width / 2 * (1 + calc.sin(angle)), width / 2 * (1 - calc.cos(angle)))
      }
      let outline = polygon(..paint, ..range(corners).map(corner))
      box(width: width, height: width, place(top + left, outline))
    })
    place(center + horizon, text(size: width * 0.52, weight: "bold", mark))
  })
}

#let token(it) = {
  let (width, half) = (it.size * 1in, it.size * 0.5in)
  let unit = calc.sqrt(it.size) * 1pt
  let colour = rgb(data.tinctures.at(calc.rem(it.side, data.tinctures.len())))
  let corners = ((0pt, 0pt), (width, 0pt), (width, width), (0pt, width))
  let fills = (colour, colour.lighten(80%), white, colour.lighten(80%))
  let edge(where, turn, words, fill: ink) = place(where, pad(
    3 * unit, rotate(turn, reflow: true, text(size: 7 * unit, tag(words, fill: fill))),
  ))
  box(width: width, height: width, stroke: 0.6pt + ink, {
    for (index, fill) in fills.enumerate() {
      let (from, to) = (corners.at(index), corners.at(calc.rem(index + 1, 4)))
      let stroke = (paint: ink, thickness: 0.4pt, join: "round")
      place(top + left, polygon(fill: fill, stroke: stroke, from, to, (half, half)))
    }
    place(top + center, dy: 2.5 * unit, polygon(
      fill: white, (6 * unit, 0pt), (12 * unit, 7 * unit), (0pt, 7 * unit),
    ))
    place(top + center, dy: 11.5 * unit, text(size: 7 * unit, tag("front", fill: white)))
    edge(left + horizon, -90deg, "left")
    edge(right + horizon, 90deg, "right")
    place(center + horizon, badge(it.side, 30 * unit, it.mark))
    place(bottom + center, dy: -2 * unit, block(width: 44 * unit, height: 13 * unit, {
      set par(leading: 0.25em)
      set text(size: 8 * unit, weight: "bold")
      fitted(at: horizon, align(center, loose(it.name, longest: 11)))
    }))
  })
}

// A token too large for the page is printed in strips, which join along whole squares.
#let pieces(it, room) = {
  let (across, down) = (int(room.width / 1in), int(room.height / 1in))
  let seam = (paint: ink, thickness: 1.5pt, dash: "dashed")
  let in-strips = it.size > calc.min(across, down)
  for row in range(0, it.size, step: down) {
    for column in range(0, it.size, step: across) {
      let (width, height) = (calc.min(across, it.size - column), calc.min(down, it.size - row))
      (box(width: width * 1in, height: height * 1in, clip: in-strips, {
        place(top + left, dx: -column * 1in, dy: -row * 1in, token(it))
        if in-strips { place(top + left, rect(width: 100%, height: 100%, stroke: seam)) }
      }),)
    }
  }
}

#let tokens(room) = {
  par(for (side, name) in data.sides.enumerate() {
    box(baseline: 25%, badge(side, 13pt, ""))
    [~#loose(name) #h(1em)]
  })
  par(text(fill: faint)[
    Printed at 100%, these fit a map of one-inch squares. Each name is in the rear quadrant.
  ])
  set par(leading: 0.12in)
  let in-order = data.tokens.sorted(key: it => it.size)
  in-order.map(it => pieces(it, room)).flatten().join(h(0.12in, weak: true) + sym.zws)
}
