<?php
// Turns a seed into a tree of statements, and a tree into PHP source.

namespace Stress;

use Random\Engine\Xoshiro256StarStar;
use Random\Randomizer;

/**
 * Statement templates, by weight. BODY is a nested list of statements, and TASK a closure around one.
 * Every wait ends once the World closes, unless it is marked as a join: those can form cycles.
 */
const STATEMENTS = [
    12 => [
        'suspend();',
        '$w->coroutines[SLOT] = held(spawn(TASK));',
        '$entry = enter(); try { BODY } finally { leave($entry); BODY }',
    ],
    6 => [
        '($w->coroutines[SLOT] ?? null)?->cancel();',
        'cancel_after(TURNS, spawn(TASK));',
        '$w->coroutines[SLOT] = held($w->scopes[SLOT]->spawn(TASK));',
        'try { BODY } catch (Throwable $e) { seen($e); unset($e); }',
        '$w->send(SLOT, TOKEN);',
        'got($w->channels[SLOT]->recv(TOKEN));',
    ],
    3 => [
        'spawn(TASK);',
        'await(spawn(TASK), TOKEN);',
        'await($w->coroutines[SLOT] ?? Future::completed(), TOKEN); /* join */',
        'protect(function () use ($w) { BODY });',
        'gc_collect_cycles();',
        'new Destructor(function () use ($w) { BODY }, cyclic: BOOL);',
        '$w->kept[SLOT] = new Destructor(function () use ($w) { BODY }, cyclic: BOOL);',
        'fwrite($w->socket(SLOT), str_repeat("line\n", SIZE));',
        'READ($w->socket(SLOT), 100);',
        'fail();',
        '$w->groups[SLOT]->spawn(TASK); /* join */',
        '$pool = $w->pool; $loan = $pool->acquire(BIT); try { BODY } finally { $pool->release($loan); }',
        'await($w->closed, TOKEN);',
    ],
    1 => [
        'delay(BIT);',
        'usleep(50);',
        'await(timeout(100), $w->closed);',
        'spawn(TASK)->asHiPriority();',
        'spawn(TASK)->finally(TASK);',
        'spawn_with($w->scopes[SLOT], TASK);',
        'current_coroutine()->cancel();',
        'seen(($w->coroutines[SLOT] ?? null)?->getException());',
        'unset($w->coroutines[SLOT], $w->kept[SLOT]);',
        'inspect();',
        'CONTEXT()->set("key", new Destructor(function () use ($w) { BODY }, cyclic: BOOL), true);',
        'CONTEXT()->unset("key");',

        '$w->scopes[SLOT]->ENDING;',
        '$w->scopes[SLOT] = held(SCOPE);',
        '$w->scopes[SLOT]->awaitCompletion(TOKEN); /* join */',
        '$w->scopes[SLOT]->awaitAfterCancellation(seen_any(...), TOKEN); /* join */',
        '$w->scopes[SLOT]->finally(TASK);',
        '$w->scopes[SLOT]->setExceptionHandler(function ($scope, $coroutine, $e) use ($w) { seen($e); BODY });',
        '$w->scopes[SLOT]->setChildScopeExceptionHandler(seen_any(...));',
        '$scope = held(SCOPE); $scope->spawn(TASK); $scope->spawn(TASK); $scope->awaitCompletion(TOKEN);',

        '$w->sendAsync(SLOT);',
        '$w->channels[SLOT]->close();',
        '$w->addChannel(SLOT, new Channel(SLOT, BIT, BIT, BOOL));',
        'got($w->channels[SLOT]->recvAsync()->await(TOKEN));',
        'got(await_any_or_fail([$w->channels[SLOT]->recvAsync(), $w->channels[SLOT]->recvAsync()], TOKEN));',
        'array_map(got(...), await_all_or_fail([$w->channels[SLOT]->recvAsync(), $w->channels[SLOT]->recvAsync()], TOKEN));',
        'foreach ($w->channels[SLOT] as $value) { got($value); unset($value); BODY }',

        '$w->states[SLOT]->complete(new Destructor(function () use ($w) { BODY }, cyclic: BOOL));',
        '$w->states[SLOT]->error(new Exception("refused"));',
        '$w->futures[SLOT]->cancel();',
        '$w->futures[SLOT]->await(TOKEN);',
        '$w->futures[SLOT]->CHAIN(TASK)->await(TOKEN);',
        'Future::completed()->CHAIN(TASK)->map(fn() => suspend());',
        'Future::completed()->CHAIN(TASK)->catch(seen(...))->CHAIN(MEMBER);',
        'Async\COMBINE[spawn(MEMBER), spawn(MEMBER), $w->futures[SLOT]], TOKEN);',
        'Async\COMBINE(function () use ($w) { yield spawn(MEMBER); EXCUSED yield spawn(MEMBER); })(), TOKEN);',
        'iterate([1, 2, 3], TASK, SLOT, BOOL);',
        'iterate((function () use ($w) { yield 1; BODY yield 2; })(), TASK, SLOT, BOOL);',
        'signal(Signal::SIGUSR1, $w->closed)->await(TOKEN);',
        '$watcher = held(new FileSystemWatcher(__FILE__)); await_all([$watcher], $w->closed);',

        '$w->groups[SLOT]->GROUP_ENDING();',
        '$w->groups[SLOT]->finally(TASK);',
        '$w->groups[SLOT]->awaitCompletion(); /* join */',
        'foreach ($w->groups[SLOT] as [, $e]) { seen($e); unset($e); BODY } /* join */',
        '$group = held(new TaskGroup(1)); $group->spawn(MEMBER); $group->spawn(MEMBER); $group->GATHER()->await(TOKEN);',
        '$set = held(new TaskSet(2)); $set->spawn(MEMBER); $set->spawn(MEMBER); $set->JOIN()->await(TOKEN);',
        '$w->pool->POOL_CALL();',
        '$pool = held(new Pool(function () use ($w) { BODY return new stdClass(); }, TASK, max: 1)); try { $pool->release($pool->acquire()); } finally { $pool->close(); }',

        'fclose($w->socket(SLOT));',
        '$read = [$w->socket(SLOT), $w->socket(SLOT)]; $none = null; stream_select($read, $none, $none, 0, 500); unset($read);',
        'stream_filter_append($w->socket(SLOT), "string.toupper");',
        'stream_set_blocking($w->socket(SLOT), BOOL);',
        'stream_socket_shutdown($w->socket(SLOT), SLOT);',
        'PIPE_CALL($w->pipe());',

        'foreach ((function () use ($w) { BODY yield 1; BODY })() as $_) { BODY }',
        '$w->kept[SLOT] = $it = (function () use ($w) { $entry = enter(); try { yield 1; BODY yield from [2]; } finally { leave($entry); BODY } })(); $it->current(); unset($it);',
        '$w->kept[SLOT] = $it = new Fiber(function () use ($w) { $entry = enter(); try { BODY Fiber::suspend(); BODY } finally { leave($entry); } }); $it->start(); unset($it);',
        'advance($w->kept[SLOT] ?? null);',
        '(new Fiber(function () use ($w) { BODY }))->start();',
        'ob_start(); try { echo "text\n"; BODY } finally { ob_end_flush(); }',
        'ob_start(function ($text) { usleep(1); return $text; }); echo "left open\n";',
        '$list = [2, 1]; usort($list, function ($a, $b) use ($w) { BODY return $a <=> $b; });',
        'serialize(new Serialized(function () use ($w) { BODY }));',
        'on_warning(function () use ($w) { BODY });',
    ],
];

/** One program in four also draws from these. */
const ENDINGS = ['quit();', 'fatal();', 'exhaust_memory();', 'graceful_shutdown();'];

const CHOICES = [
    'SLOT' => ['0', '1', '2'],
    'BIT' => ['0', '0', '1'],
    'BOOL' => ['true', 'false'],
    'TURNS' => ['0', '1', '1', '2', '2', '3', '4', '6'],
    'SIZE' => ['1', '1', '30', '60000'],
    'TOKEN' => ['null', 'null', 'null', 'timeout(1)', '$w->futures[0]', '$w->closed', 'spawn(suspend(...))'],
    'READ' => ['fread', 'fgets', 'stream_get_line', 'stream_get_contents'],
    'PIPE_CALL' => ['fgets', 'stream_get_contents', 'pclose'],
    'CONTEXT' => ['Async\current_context', 'Async\coroutine_context'],
    'SCOPE' => ['new Scope()', 'Scope::inherit()', 'Scope::inherit($w->scopes[0])->asNotSafely()'],
    'ENDING' => ['cancel()', 'dispose()', 'disposeSafely()', 'disposeAfterTimeout(1)'],
    'GROUP_ENDING' => ['cancel', 'close', 'dispose'],
    'CHAIN' => ['map', 'catch', 'finally'],
    'GATHER' => ['all', 'race', 'any'],
    'JOIN' => ['joinAll', 'joinNext', 'joinAny'],
    'POOL_CALL' => ['close', 'deactivate', 'recover', 'activate'],
    'COMBINE' => [
        'await_all(', 'await_all_or_fail(', 'await_any_or_fail(', 'await_first_success(', 'await_any_of(2, ',
        'await_any_of_or_fail(2, ',
    ],
];

/** A MEMBER is a TASK whose error may go unread by the rules, like that of a race's loser. */
const NESTINGS = [
    'TASK' => 'function () use ($w) { try { BODY } catch (Throwable $e) { throw escaping($e); } }',
    'MEMBER' => 'function () use ($w) { EXCUSED }',
    'EXCUSED' => 'try { BODY } catch (Throwable $e) { throw seen($e); }',
];

/** A statement is [template, list of bodies], and a body is a list of statements. */
function generate($seed)
{
    $random = new Randomizer(new Xoshiro256StarStar($seed));
    $pick = fn($list) => $list[$random->getInt(0, count($list) - 1)];

    // Leaving out many kinds makes the others meet more often.
    $templates = $random->getInt(0, 3) ? ['suspend();'] : ENDINGS;
    $share = $pick([15, 40, 100]);
    foreach (STATEMENTS as $weight => $kinds) {
        foreach ($kinds as $template) {
            if ($weight > 6 || $random->getInt(1, 100) <= $share) {
                array_push($templates, ...array_fill(0, $weight, $template));
            }
        }
    }

    $words = '/\b(' . implode('|', array_keys(CHOICES)) . ')\b/';
    $body = function ($size) use (&$body, $random, $pick, $templates, $words) {
        for ($statements = []; $size > 0; $size--) {
            $template = strtr(strtr($pick($templates), NESTINGS), NESTINGS);
            $template = preg_replace_callback($words, fn($word) => $pick(CHOICES[$word[0]]), $template);
            $bodies = [];
            for ($left = substr_count($template, 'BODY'); $left > 0; $left--) {
                $size -= $inner = $random->getInt(0, min($size - 1, intdiv($size, 3) + 2));
                $bodies[] = $body($inner);
            }
            $statements[] = [$template, $bodies];
        }
        return $statements;
    };
    return $body($random->getInt(10, 200));
}

function render_body($statements, $indent)
{
    $source = '';
    foreach ($statements as [$template, $bodies]) {
        // Nested statements must not share these variables.
        $template = preg_replace('/\$(entry|pool|loan|list)\b/', '${0}' . strlen($indent) / 4, $template);
        $code = preg_replace_callback('/ BODY /', function () use (&$bodies, $indent) {
            $inner = render_body(array_shift($bodies), "$indent    ");
            return $inner === '' ? ' ' : "\n$inner$indent";
        }, $template);
        // Refusals are everyday events here, and should not end most programs early.
        $isSafe = preg_match('/^(fail|try|suspend|\$entry|gc_|quit|fatal|exhaust)/', $template);
        $source .= $indent . ($isSafe ? $code : "try { $code } catch (Throwable \$e) { tolerate(\$e); }") . "\n";
    }
    return $source;
}

function render($statements, $seed)
{
    $body = render_body($statements, '    ');
    $world = var_export(__DIR__ . '/world.inc', true);
    $joins = var_export(str_contains($body, '/* join */'), true);
    return <<<PHP
        <?php
        namespace Stress;
        use Async, Exception, Fiber, stdClass, Throwable;
        use Async\{Channel, FileSystemWatcher, Future, Pool, Scope, Signal, TaskGroup, TaskSet};
        use function Async\{await, await_all, await_all_or_fail, await_any_or_fail, current_coroutine, delay};
        use function Async\{graceful_shutdown, iterate, protect, signal, spawn, spawn_with, suspend, timeout};
        require_once $world;
        play(seed: $seed, joins: $joins, program: function (World \$w) {
        $body});

        PHP;
}

/** Yields each tree that lacks one statement, or has one replaced by a body of its own. */
function smaller_trees($statements)
{
    foreach ($statements as $index => [, $bodies]) {
        foreach ([[], ...array_filter($bodies)] as $replacement) {
            yield [...array_slice($statements, 0, $index), ...$replacement, ...array_slice($statements, $index + 1)];
        }
    }
    foreach ($statements as $index => [, $bodies]) {
        foreach ($bodies as $position => $body) {
            foreach (smaller_trees($body) as $smaller) {
                $copy = $statements;
                $copy[$index][1][$position] = $smaller;
                yield $copy;
            }
        }
    }
}
