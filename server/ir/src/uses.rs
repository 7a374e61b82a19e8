//! The uses of each local, indexed on the first query.

use crate::{Body, Instruction, LocalId, Operand};

/// The user of a value, by its indices in the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum User {
    Operand(usize, usize),
    Attachments(usize),
    Record(usize),
    UseListOrder(usize),
}

impl Body {
    /// Each instruction that has a local as an operand, with the operand's index.
    pub fn uses_of(&self, local: LocalId) -> impl Iterator<Item = (&Instruction, usize)> {
        let positions = self.users_of(local).filter_map(|referrer| match referrer {
            User::Operand(user, index) => Some((&self.instructions[user], index)),
            _ => None,
        });
        positions.filter(move |(user, index)| user.operands[*index].local() == Some(local))
    }

    /// Each operand that names a local, in metadata and directives too.
    pub fn references_to(&self, local: LocalId) -> Vec<&Operand> {
        let mut operands = Vec::new();
        for user in self.users_of(local) {
            self.walk(user, &mut |it| operands.extend((it.local() == Some(local)).then_some(it)));
        }
        operands
    }

    fn users_of(&self, local: LocalId) -> impl Iterator<Item = User> {
        let all = self.users.get_or_init(|| self.index_users());
        let rest = all[all.partition_point(|(other, _)| *other < local)..].iter();
        rest.map_while(move |&(other, user)| (other == local).then_some(user))
    }

    fn index_users(&self) -> Vec<(LocalId, User)> {
        let in_instructions = self.instructions.iter().enumerate().flat_map(|(position, user)| {
            let operands = (0..user.operands.len()).map(move |it| User::Operand(position, it));
            operands.chain([User::Attachments(position)])
        });
        let records = (0..self.records.len()).map(User::Record);
        let orders = (0..self.use_list_orders.len()).map(User::UseListOrder);
        let mut all = Vec::new();
        for referrer in in_instructions.chain(records).chain(orders) {
            self.walk(referrer, &mut |operand| {
                all.extend(operand.local().map(|it| (it, referrer)))
            });
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    fn walk<'a>(&'a self, referrer: User, visit: &mut impl FnMut(&'a Operand)) {
        match referrer {
            User::Operand(user, index) => self.instructions[user].operands[index].walk(visit),
            User::Attachments(user) => {
                self.instructions[user].attachments.iter().for_each(|it| it.node.walk_values(visit))
            }
            User::Record(record) => {
                self.records[record].operands.iter().for_each(|it| it.walk_values(visit))
            }
            User::UseListOrder(order) => self.use_list_orders[order].value.walk(visit),
        }
    }
}
