use super::interfaces::{self, SCOPE_PROVIDER};
use crate::{
    functions,
    runtime::{Cause, Coroutine, Scope, errors},
    zend::{self, Call, ClassSlot, Handle, Result},
};

static STRATEGY: ClassSlot = ClassSlot::new();

pub fn register() {
    let hooks = [
        "beforeCoroutineEnqueue(Async\\Coroutine $coroutine, Async\\Scope $scope): array",
        "afterCoroutineEnqueue(Async\\Coroutine $coroutine, Async\\Scope $scope): void",
    ];
    interfaces::declare("Async\\SpawnStrategy", Some(&SCOPE_PROVIDER), &hooks, &STRATEGY);
    zend::register_functions(functions! {
        "Async\\spawn_with(Async\\ScopeProvider $provider, callable $task, mixed ...$args): Async\\Coroutine" => spawn_with,
    });
}

fn spawn_with(call: &Call) -> Result<Handle<Coroutine>> {
    let (provider, body) = (call.instance(0, SCOPE_PROVIDER.get())?, call.task(1)?);
    let provided = provider.call_method("providescope", &[])?;
    let scope = provided.as_object().and_then(Handle::<Scope>::downcast).cloned().map_or_else(Scope::current, Ok)?;
    if !provider.is_a(STRATEGY.get()) {
        return scope.spawn(body);
    }
    let coroutine = scope.prepare(body)?;
    let arguments = [coroutine.clone().into(), scope.into()];
    let before = provider.call_method("beforecoroutineenqueue", &arguments);
    coroutine.start();
    // The caller never gets the coroutine if a hook fails, so it must not run.
    before
        .and_then(|_| provider.call_method("aftercoroutineenqueue", &arguments))
        .map(|_| coroutine.clone())
        .inspect_err(|_| {
            coroutine.cancel(&errors::cancellation("The spawn strategy failed"), Cause::Event);
        })
}
