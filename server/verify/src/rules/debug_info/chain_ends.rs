//! Finds the ends of chains of nodes that share suffixes, in time linear in their total length.

use std::ops::ControlFlow;

use llvet_ir::{MetadataNode, NodeId};
use rustc_hash::FxHashMap;

use crate::limits::MAX_METADATA_CHAIN;

/// The next node of a chain, or its end: `None` if the chain is broken.
pub type Link<'a> = ControlFlow<Option<&'a MetadataNode>, &'a MetadataNode>;

#[derive(Default)]
pub struct ChainEnds<'a> {
    /// For each visited node, the end of its chain and the number of links to it.
    cache: FxHashMap<NodeId, Option<(&'a MetadataNode, usize)>>,
    /// Empty between calls; kept for its capacity.
    path: Vec<&'a MetadataNode>,
}

impl<'a> ChainEnds<'a> {
    /// `None` if the chain from `node` is broken, or has [`MAX_METADATA_CHAIN`] links or more.
    /// `follow_link` must be the same in each call.
    pub fn find_end(
        &mut self,
        mut node: &'a MetadataNode,
        follow_link: impl Fn(&'a MetadataNode) -> Link<'a>,
    ) -> Option<&'a MetadataNode> {
        // Each link past the limit proves that one more node is too far from the end.
        let extra_links = self.cache.len().min(MAX_METADATA_CHAIN);
        let mut end = loop {
            if let Some(&cached) = self.cache.get(&node.id()) {
                break cached;
            } else if self.path.len() == MAX_METADATA_CHAIN + extra_links {
                self.path.truncate(extra_links + 1);
                break None;
            }
            match follow_link(node) {
                Link::Continue(next) => self.path.push(std::mem::replace(&mut node, next)),
                Link::Break(end) => break end.map(|end| (end, 0)),
            }
        };
        for node in self.path.drain(..).rev() {
            end = end.map(|(end, links)| (end, links + 1)).filter(|it| it.1 < MAX_METADATA_CHAIN);
            self.cache.insert(node.id(), end);
        }
        end.map(|(end, _)| end)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use llvet_db::Module;
    use llvet_ir::Version;

    use super::*;
    use crate::rules::debug_info::number_of;

    #[test]
    fn a_long_chain_takes_linear_time_and_keeps_the_limit_in_any_order() {
        let last = 10 * MAX_METADATA_CHAIN as u32;
        let links = (0..last).map(|number| format!("!{number} = !{{!{}}}\n", number + 1));
        let text = String::from_iter(links) + &format!("!{last} = !{{}}");
        let module = Module::new(text.as_bytes(), Version::default());
        let view = module.view();
        let get_node = |number| view.node(number).unwrap();
        for stride in [1, last, 7919] {
            let (mut ends, link_count) = (ChainEnds::default(), Cell::new(0));
            for number in (0..=last).map(|index| index * stride % (last + 1)) {
                let end = ends.find_end(get_node(number), |node| {
                    link_count.update(|count| count + 1);
                    match node.operands.first().and_then(number_of) {
                        Some(next) => Link::Continue(get_node(next)),
                        None => Link::Break(Some(node)),
                    }
                });
                let is_within_limit = ((last - number) as usize) < MAX_METADATA_CHAIN;
                let expected = is_within_limit.then(|| get_node(last).id());
                assert_eq!(end.map(MetadataNode::id), expected, "from !{number}");
            }
            assert!(link_count.get() < 5 * last, "{} links at stride {stride}", link_count.get());
        }
    }
}
