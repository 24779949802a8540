"""Where hearth differs from Heat on purpose.

Each pattern is of CASE/RESOURCE/STAGE/FACT. Its words are those of the row in docs/compatibility.md
that gives the reason.
"""

DIFFERENCES = {
}
