use std::collections::BTreeMap;

const PAGE: usize = 16;

/// Values in the order of their numbers, most of which are consecutive. A tree of single values takes several times
/// as long, and a list could not give back the room of those that have left.
pub struct Roster<T> {
    pages: BTreeMap<u64, Box<[Option<T>; PAGE]>>,
    count: usize,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self { pages: BTreeMap::new(), count: 0 }
    }
}

fn locate(number: u64) -> (u64, usize) {
    (number / PAGE as u64, number as usize % PAGE)
}

impl<T> Roster<T> {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number must be free.
    #[inline]
    pub fn insert(&mut self, number: u64, value: T) {
        let (page, line) = locate(number);
        self.count += 1;
        match self.pages.last_entry().filter(|last| *last.key() == page) {
            Some(last) => last.into_mut()[line] = Some(value),
            None => self.pages.entry(page).or_insert_with(|| Box::new([const { None }; PAGE]))[line] = Some(value),
        }
    }

    #[inline]
    pub fn get_mut(&mut self, number: u64) -> Option<&mut T> {
        let (page, line) = locate(number);
        self.pages.get_mut(&page)?[line].as_mut()
    }

    pub fn remove(&mut self, number: u64) -> Option<T> {
        let (page, line) = locate(number);
        let lines = self.pages.get_mut(&page)?;
        let value = lines[line].take()?;
        self.count -= 1;
        if lines.iter().all(Option::is_none) {
            self.pages.remove(&page);
        }
        Some(value)
    }

    /// Those with `first` or a higher number.
    pub fn from(&self, first: u64) -> impl Iterator<Item = (u64, &T)> {
        let lines = self.pages.range(locate(first).0..).flat_map(|(page, lines)| (page * PAGE as u64..).zip(&**lines));
        lines.filter_map(move |(number, value)| Some((number, value.as_ref().filter(|_| number >= first)?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.pages.values().flat_map(|lines| lines.iter().flatten())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_agrees_with_a_tree_and_keeps_no_empty_page(numbers in prop::collection::vec(0..70u64, 0..400)) {
            let (mut roster, mut tree) = (Roster::default(), BTreeMap::new());
            for (value, number) in numbers.into_iter().enumerate() {
                prop_assert_eq!(roster.get_mut(number), tree.get_mut(&number));
                match tree.remove(&number) {
                    Some(old) => prop_assert_eq!(roster.remove(number), Some(old)),
                    None => _ = (roster.insert(number, value), tree.insert(number, value)),
                }
                prop_assert!(roster.from(number).eq(tree.range(number..).map(|(&number, value)| (number, value))));
                prop_assert!(roster.values().eq(tree.values()) && roster.len() == tree.len());
                prop_assert!(roster.pages.values().all(|lines| lines.iter().any(Option::is_some)));
            }
        }
    }
}
