"""Jupyter asks an object itself for its picture, so this is the engine's one call outwards."""


class DrawnInNotebooks:
    def _repr_html_(self) -> str:
        from tiltyard.adapters.notebook import to_html

        return to_html(self)
