use crate::zend::{ClassBuilder, ClassSlot, Function};

pub static AWAITABLE: ClassSlot = ClassSlot::new();
pub static COMPLETABLE: ClassSlot = ClassSlot::new();
pub static SCOPE_PROVIDER: ClassSlot = ClassSlot::new();

pub const CANCEL: &str = "cancel(?Async\\AsyncCancellation $cancellation = null): void";

pub fn declare(name: &str, parent: Option<&ClassSlot>, signatures: &[&'static str], slot: &ClassSlot) {
    let methods: Vec<_> = signatures.iter().map(|&signature| Function { signature, handler: None }).collect();
    ClassBuilder::new(name).implements(parent.map(ClassSlot::get).as_slice()).methods(&methods).interface(slot);
}

pub fn register() {
    declare("Async\\Awaitable", None, &[], &AWAITABLE);
    declare(
        "Async\\Completable",
        Some(&AWAITABLE),
        &[CANCEL, "isCompleted(): bool", "isCancelled(): bool"],
        &COMPLETABLE,
    );
    declare("Async\\ScopeProvider", None, &["provideScope(): ?Async\\Scope"], &SCOPE_PROVIDER);
}
