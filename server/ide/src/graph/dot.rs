//! A graph in Graphviz's DOT language.

use super::Graph;
use crate::markup::printable;

impl Graph {
    /// Text from the file appears only inside quoted labels, and nodes are named by number.
    pub fn dot(&self) -> String {
        let mut dot = format!("digraph \"{}\" {{\n", escaped(&self.function));
        if self.demangled.is_some() || self.pass.is_some() {
            let name = escaped(self.demangled.as_ref().unwrap_or(&self.function));
            let pass = self.pass.as_ref().map(|pass| format!("\\n{}", escaped(pass)));
            dot += &format!("  label=\"{name}{}\";\n  labelloc=t;\n", pass.unwrap_or_default());
        }
        dot += "  node [shape=box, fontname=monospace];\n  edge [fontname=monospace];\n";
        for (index, block) in self.blocks.iter().enumerate() {
            let lines: String =
                block.lines.iter().map(|it| format!("  {}\\l", escaped(it))).collect();
            let color = if block.has_error { ", color=red, penwidth=2" } else { "" };
            dot += &format!("  b{index} [label=\"{}:\\l{lines}\"{color}];\n", escaped(&block.name));
        }
        for edge in &self.edges {
            let label = edge.label.as_ref().map(|label| format!("label=\"{}\"", escaped(label)));
            let style = edge.is_back.then(|| "style=dashed".to_owned());
            let attributes = Vec::from_iter(label.into_iter().chain(style)).join(", ");
            let list = if attributes.is_empty() { attributes } else { format!(" [{attributes}]") };
            dot += &format!("  b{} -> b{}{list};\n", edge.from, edge.to);
        }
        dot + "}\n"
    }
}

/// In a label, Graphviz acts on backslashes and on HTML's entities.
fn escaped(text: &str) -> String {
    printable(text).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
}
