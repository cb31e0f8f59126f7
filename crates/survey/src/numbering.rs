use std::collections::HashMap;
use std::hash::Hash;

/// The distinct `values` in the order in which they first come, and each one's index among them.
pub fn factorise<T: Clone + Eq + Hash>(
    values: impl IntoIterator<Item = T>,
) -> (Vec<T>, Vec<usize>) {
    let mut numbering = Numbering::default();
    let numbers = values.into_iter().map(|value| numbering.number(value)).collect();
    (numbering.all, numbers)
}

/// Numbers values in the order in which they first come.
pub struct Numbering<T> {
    /// The distinct values so far.
    pub all: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { all: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    /// The index of `value` in [`Self::all`], to which it is added if it is new.
    pub fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.all.push(value.clone());
            self.all.len() - 1
        })
    }
}

/// For each of so many `records`, the one of the `groups` that it is in.
pub fn group_of(groups: &[Vec<usize>], records: usize) -> Vec<Option<usize>> {
    let mut group_of = vec![None; records];
    for (number, group) in groups.iter().enumerate() {
        group.iter().for_each(|&record| group_of[record] = Some(number));
    }
    group_of
}
