/* Showing what a deployment would do. */
#pragma once

#include "cli/options.h"

typedef struct {
  bool reveals, colour;
} TextStyle;

typedef struct {
  const char *label;           /* safe to print */
  const Value *before, *after; /* one may be NULL */
  int indent;
  bool shows_absence; /* print "(absent)" for a missing side */
} Change;

/* change_text.c */
void append_change(GString *out, Change change, TextStyle style);

/* Everything is borrowed. */
typedef struct {
  const char *stack;
  const Plan *plan;
  const Plan *drift;   /* nullable */
  const Value *review; /* likewise */
} Preview;

/* plan_text.c */
void append_plan(GString *out, const Plan *plan, TextStyle style);
/* Drift has happened already, so it is worded in the past tense. */
void append_drift(GString *out, const Plan *drift, TextStyle style);
/* The outputs, parameters and files; nothing if none changes. */
void append_review(GString *out, const Value *review, TextStyle style);
/* As in "2 to create, 1 to delete", or with `past` "2 created, 1 deleted". */
char *describe_counts(const size_t *counts, bool past);
/* The same with the outputs. */
char *describe_preview(const Preview *preview);
/* From a deployment's stored map, which counts its edits too. */
char *describe_stored_counts(const Value *counts);
/* A list of steps from the history, or from a diff. */
void append_stored_steps(GString *out, const Value *steps, TextStyle style);

/* markdown.c */
void append_markdown(GString *out, const Preview *preview, bool reveals);

/* preview.c */
TextStyle text_style(const Options *options); /* for standard output */
/* These two print nothing unless there is a step; `plan` and `drift` are nullable. */
void print_steps(const Options *options, const char *heading, const Plan *plan);
void print_drift(const Options *options, const Plan *drift);
bool preview_has_changes(const Preview *preview);
/* In the chosen format. */
ExitStatus print_preview(const Options *options, const Preview *preview);
/* As JSON. It empties the builder. */
void print_result(const Options *options, Builder *fields, const Plan *drift);
