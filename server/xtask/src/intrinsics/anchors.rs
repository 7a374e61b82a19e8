//! Finds the section of LLVM's documentation that describes each intrinsic.

use std::collections::BTreeMap;
use std::fs;
use std::iter::successors;
use std::path::Path;

use anyhow::{Context, Result};
use regex::Regex;

const PAGES: &[&str] = &[
    "LangRef.html",
    "Coroutines.html",
    "ExceptionHandling.html",
    "SourceLevelDebugging.html",
    "StackMaps.html",
    "ConvergentOperations.html",
    "PointerAuth.html",
    "NVPTXUsage.html",
    "AMDGPUUsage.html",
    "DirectX/DXILResources.html",
];

/// Sorted lines of a name and its link.
pub fn table(directory: &Path, is_intrinsic: impl Fn(&str) -> bool) -> Result<String> {
    let tag = Regex::new("<[^>]*>")?;
    let in_heading = Regex::new(r"(llvm\.[\w.]+)")?;
    let in_declaration = Regex::new(r"declare [^@]*@(llvm\.[\w.]+)")?;
    let (mut by_heading, mut by_declaration) = (BTreeMap::new(), BTreeMap::new());
    for page in PAGES {
        let html =
            fs::read_to_string(directory.join(page)).with_context(|| format!("in {page}"))?;
        // A heading such as "Syntax:" is a part of the section before it.
        let mut owner = None;
        for section in html.split("<section id=\"").skip(1) {
            let (anchor, body) = section.split_once("\">").context("a section is cut short")?;
            let text = tag.replace_all(body, "").replace("&#64;", "@");
            let heading = text.split('¶').next().unwrap_or_default();
            if !heading.ends_with(':') {
                let describes = heading.contains("llvm.") || heading.contains("Intrinsic");
                owner = describes.then(|| format!("{page}#{anchor}"));
            }
            let Some(link) = &owner else { continue };
            let searches = [
                (&in_heading, heading, &mut by_heading),
                (&in_declaration, &text, &mut by_declaration),
            ];
            for (pattern, text, links) in searches {
                for (_, [spelling]) in
                    pattern.captures_iter(text).map(|captures| captures.extract())
                {
                    let mut stems =
                        successors(Some(spelling), |name| Some(name.rsplit_once('.')?.0));
                    if let Some(name) = stems.find(|stem| is_intrinsic(stem)) {
                        links.entry(name.to_owned()).or_insert_with(|| link.clone());
                    }
                }
            }
        }
    }
    by_declaration.extend(by_heading);
    Ok(by_declaration.iter().map(|(name, link)| format!("{name}\t{link}\n")).collect())
}
