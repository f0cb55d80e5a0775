"""An action's outcomes as HTML, for the workbench and for notebooks."""

from markupsafe import Markup

from tiltyard.analysis.outcomes import Outcomes
from tiltyard.reports.colours import side_colours
from tiltyard.reports.histograms import histograms, remarks
from tiltyard.web.pages.rendering import fragment


def outcomes_html(found: Outcomes) -> Markup:
    shown = {"charts": histograms(found), "remarks": remarks(found), "note": found.note}
    return Markup(fragment("outcomes.html", colours=[*side_colours(found.game).values()], **shown))
