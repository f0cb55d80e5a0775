"""The application as a published page runs it: in a Web Worker, for one reader."""
