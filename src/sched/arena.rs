//! Values under small keys, each of which can sit in one ring (a circular list with a head node).
//!
//! Everything that the scheduler links lives here and not on a coroutine's stack, because a fatal error abandons
//! stacks without unwinding them.

use std::{
    fmt, iter,
    marker::PhantomData,
    num::NonZeroU32,
    ops::{Index, IndexMut},
};

/// The first node is never used.
const NONE: u32 = 0;

pub struct Key<T>(NonZeroU32, PhantomData<T>);

impl<T> Key<T> {
    #[inline(always)]
    pub(super) const fn from_index(index: u32) -> Self {
        debug_assert!(index != NONE);
        // SAFETY: every index comes from a key or from the link of a node in use, and the first node never is.
        Self(unsafe { NonZeroU32::new_unchecked(index) }, PhantomData)
    }

    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0.get()
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Key<T> {}

impl<T> fmt::Debug for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

#[derive(Clone)]
struct Node<T> {
    /// `NONE` marks a free node, whose `next` continues the free list.
    previous: u32,
    next: u32,
    value: T,
}

pub struct Arena<T> {
    nodes: Vec<Node<T>>,
    free: u32,
}

impl<T: Copy + Default> Arena<T> {
    pub const fn new() -> Self {
        Self { nodes: Vec::new(), free: NONE }
    }

    /// The new node is a ring of its own.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Key<T> {
        if self.free == NONE {
            self.grow();
        }
        let index = self.free;
        self.free = std::mem::replace(self.node_mut(index), Node { previous: index, next: index, value }).next;
        Key::from_index(index)
    }

    /// It does not take the new value, which would then have to pass through memory.
    #[cold]
    fn grow(&mut self) {
        self.free = self.nodes.len().max(1) as u32;
        self.nodes.resize(self.free as usize + 1, Node { previous: NONE, next: NONE, value: T::default() });
    }

    #[inline(always)]
    pub fn remove(&mut self, key: Key<T>) {
        self.bypass(key);
        self.discard(key);
    }

    /// Frees a node without mending its ring, for when the whole ring goes.
    #[inline(always)]
    pub fn discard(&mut self, key: Key<T>) {
        let next = std::mem::replace(&mut self.free, key.index());
        let node = self.node_mut(key.index());
        (node.previous, node.next) = (NONE, next);
    }

    /// Takes `key` out of its ring, into one of its own.
    #[inline(always)]
    pub fn unlink(&mut self, key: Key<T>) {
        self.bypass(key);
        let node = self.node_mut(key.index());
        (node.previous, node.next) = (key.index(), key.index());
    }

    #[inline(always)]
    fn bypass(&mut self, key: Key<T>) {
        let Node { previous, next, .. } = *self.node(key.index());
        self.node_mut(previous).next = next;
        self.node_mut(next).previous = previous;
    }

    /// `key` must be in no other ring.
    #[inline(always)]
    pub fn push_back(&mut self, head: Key<T>, key: Key<T>) {
        let last = std::mem::replace(&mut self.node_mut(head.index()).previous, key.index());
        self.node_mut(last).next = key.index();
        let node = self.node_mut(key.index());
        (node.previous, node.next) = (last, head.index());
    }

    #[inline(always)]
    pub fn first(&self, head: Key<T>) -> Option<Key<T>> {
        self.after(head, head)
    }

    #[inline(always)]
    fn after(&self, head: Key<T>, key: Key<T>) -> Option<Key<T>> {
        let next = self.node(key.index()).next;
        (next != head.index()).then(|| Key::from_index(next))
    }

    pub fn ring(&self, head: Key<T>) -> impl Iterator<Item = Key<T>> {
        iter::successors(self.first(head), move |&key| self.after(head, key))
    }

    /// Nodes in use and free ones.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Drops the free nodes at the end. The lowest of the others are used first, so that more can go next time.
    pub fn shrink(&mut self) {
        self.nodes.truncate(self.nodes.iter().rposition(|node| node.previous != NONE).map_or(0, |last| last + 1));
        self.nodes.shrink_to_fit();
        self.free = NONE;
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1).rev().filter(|(_, node)| node.previous == NONE) {
            node.next = std::mem::replace(&mut self.free, index as u32);
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key<T>> {
        (0..).zip(&self.nodes).filter(|(_, node)| node.previous != NONE).map(|(index, _)| Key::from_index(index))
    }
}

impl<T> Index<Key<T>> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, key: Key<T>) -> &T {
        &self.node(key.index()).value
    }
}

impl<T> IndexMut<Key<T>> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, key: Key<T>) -> &mut T {
        &mut self.node_mut(key.index()).value
    }
}

impl<T> Arena<T> {
    #[inline(always)]
    fn node(&self, index: u32) -> &Node<T> {
        debug_assert!((index as usize) < self.nodes.len());
        // SAFETY: keys and the links of nodes in use come from `insert`, and `shrink` drops only free nodes.
        unsafe { self.nodes.get_unchecked(index as usize) }
    }

    #[inline(always)]
    fn node_mut(&mut self, index: u32) -> &mut Node<T> {
        debug_assert!((index as usize) < self.nodes.len());
        // SAFETY: as in `node`.
        unsafe { self.nodes.get_unchecked_mut(index as usize) }
    }
}
