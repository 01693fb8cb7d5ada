// CodeMirror, set up for CUDA. `make editor` bundles this into static/editor.js.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";

// The classes of the portal's own listings, so that code looks the same everywhere.
const colours = tagHighlighter([
  { tag: [tags.keyword, tags.processingInstruction, tags.bool, tags.null], class: "keyword" },
  { tag: tags.standard(tags.typeName), class: "type" },
  { tag: [tags.string, tags.character], class: "string" },
  { tag: tags.number, class: "number" },
  { tag: tags.comment, class: "comment" },
]);

// To the C++ grammar, CUDA's words are plain names.
const cudaWords = new MatchDecorator({
  regexp: /\b(?:(__[a-z_]+__)|(dim3|(?:u?int|float|double|u?char)[234])|threadIdx|blockIdx|blockDim|gridDim|warpSize|atomic[A-Z]\w*|__[a-z]\w*)\b/g,
  decoration: ([, qualifier, type]) => Decoration.mark({ class: `cuda ${qualifier ? "keyword" : type ? "type" : "builtin"}` }),
});
const cuda = ViewPlugin.define(
  (view) => ({
    marks: cudaWords.createDeco(view),
    update(change) {
      this.marks = cudaWords.updateDeco(change, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const setFindings = StateEffect.define();
const findings = StateField.define({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((each) => each.is(setFindings))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

const fromPage = Annotation.define();

// Stands in for a text area, which goes on holding the text and raising `input`.
export function replace(area, nonce) {
  const view = new EditorView({
    doc: area.value,
    extensions: [
      lineNumbers(),
      history(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      cpp(),
      syntaxHighlighting(colours),
      cuda,
      findings,
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...(area.readOnly ? [] : [indentWithTab])]),
      EditorState.readOnly.of(area.readOnly),
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ "aria-label": area.labels[0].textContent, "aria-describedby": "leaving", tabindex: "0" }),
      EditorView.updateListener.of((change) => {
        if (!change.docChanged || change.transactions.some((each) => each.annotation(fromPage))) return;
        area.value = change.state.doc.toString();
        area.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    ],
  });
  const hadFocus = document.activeElement === area;
  area.after(view.dom);
  area.hidden = true;
  area.labels[0].addEventListener("click", () => view.focus());
  if (hadFocus) view.focus();

  return {
    show(text) {
      const changes = { from: 0, to: view.state.doc.length, insert: text };
      view.dispatch({ changes, annotations: fromPage.of(true), effects: setFindings.of(Decoration.none) });
    },
    cursor: () => view.state.selection.main.head,
    focusAt(position) {
      const anchor = Math.min(position, view.state.doc.length);
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "nearest" }) });
      view.focus();
    },
    mark(lines) {
      const { doc } = view.state;
      const marks = lines
        .filter(({ line }) => line >= 1 && line <= doc.lines)
        .map(({ line, kind }) => Decoration.line({ class: `marked-${kind}` }).range(doc.line(line).from));
      view.dispatch({ effects: setFindings.of(Decoration.set(marks, true)) });
    },
  };
}
