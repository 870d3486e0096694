//! The one kind of table for text: an automaton from keys to numbers, read in place. It holds no pointers,
//! so the loader has nothing to relocate.

use fst::raw::{Fst, Output};

#[derive(Clone, Copy)]
pub(crate) struct Table(pub(crate) &'static [u8]);

impl Table {
    pub(crate) fn get(self, key: impl AsRef<[u8]>) -> Option<usize> {
        Some(self.automaton().get(key)?.value() as usize)
    }

    /// The length and the number of the longest key that `text` begins with and that `may_end` there.
    pub(crate) fn longest_prefix(
        self,
        text: impl IntoIterator<Item = u8>,
        may_end: impl Fn(usize) -> bool,
    ) -> Option<(usize, usize)> {
        let automaton = self.automaton();
        let (mut node, mut output, mut longest) = (automaton.root(), Output::zero(), None);
        for (length, byte) in (1..).zip(text) {
            let Some(index) = node.find_input(byte) else { break };
            let step = node.transition(index);
            (node, output) = (automaton.node(step.addr), output.cat(step.out));
            if node.is_final() && may_end(length) {
                longest = Some((length, output.cat(node.final_output()).value() as usize));
            }
        }
        longest
    }

    fn automaton(self) -> Fst<&'static [u8]> {
        Fst::new(self.0).expect("the build script wrote a valid table")
    }
}
