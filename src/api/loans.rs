//! The resources that a pool has lent, known again by `===`.

use rustc_hash::FxHashMap;

use crate::zend::{Collector, Trace, Value};

/// Looking through so many costs less than a hash.
const FEW: usize = 16;
/// An array may contain itself.
const HASHED_DEPTH: u32 = 4;

/// Equal scalars stand here once for each loan.
#[derive(Default)]
pub struct Loans {
    few: Vec<Value>,
    by_hash: FxHashMap<u64, Vec<Value>>,
}

impl Trace for Loans {
    fn trace(&self, collector: &mut Collector) {
        self.by_hash.values().chain([&self.few]).for_each(|loans| _ = collector.visit(loans));
    }
}

impl Loans {
    #[inline(always)]
    pub fn add(&mut self, resource: Value) {
        if self.few.len() < FEW { self.few.push(resource) } else { self.add_by_hash(resource) }
    }

    #[inline(never)]
    fn add_by_hash(&mut self, resource: Value) {
        self.by_hash.entry(resource.identity_hash(HASHED_DEPTH)).or_default().push(resource);
    }

    #[inline(always)]
    pub fn remove(&mut self, resource: &Value) -> Option<Value> {
        take(&mut self.few, resource).or_else(|| self.remove_by_hash(resource))
    }

    #[inline(never)]
    fn remove_by_hash(&mut self, resource: &Value) -> Option<Value> {
        let own = resource.identity_hash(HASHED_DEPTH);
        let found = self.by_hash.get_mut(&own).and_then(|loans| Some((own, take(loans, resource)?)));
        // An array's hash changes with a reference inside it.
        let (hash, loan) = found
            .or_else(|| self.by_hash.iter_mut().find_map(|(&hash, loans)| Some((hash, take(loans, resource)?))))?;
        if self.by_hash[&hash].is_empty() {
            self.by_hash.remove(&hash);
        }
        Some(loan)
    }
}

#[inline(always)]
fn take(loans: &mut Vec<Value>, resource: &Value) -> Option<Value> {
    let index = loans.iter().rposition(|loan| loan.is_identical(resource))?;
    // Copying a value that has only just been stored would stall.
    if index + 1 == loans.len() { loans.pop() } else { Some(loans.swap_remove(index)) }
}
