--TEST--
Subclasses of \Cancellation work from opcache's shared memory and file cache
--EXTENSIONS--
opcache
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';
require_once __DIR__ . '/../support/files.inc';

[$library, $cache] = [scratch_folder() . '/library.php', scratch_folder()];
file_put_contents($library, '<?php class Stop extends Async\AsyncCancellation { protected $code = 4; } class Halt extends Stop {}');
$code = '$library = ' . var_export($library, true) . ';' . <<<'PHP'
    require $library;
    try {
        throw new Halt('text', previous: new Cancellation('cause'));
    } catch (Exception | Error) {
        echo "wrong root\n";
    } catch (Cancellation $e) {
        show('caught', unserialize(serialize($e)), $e->getCode(), str_contains("$e", 'Next Halt: text'), $e instanceof Error);
    }
    PHP;
$ini = ['opcache.enable_cli' => 1, 'opcache.file_update_protection' => 0, 'opcache.protect_memory' => 1];
run_php($code, $ini);
run_php($code, $ini + ['opcache.file_cache' => $cache]);
run_php($code, $ini + ['opcache.file_cache' => $cache]);
run_php(str_replace('require $library;', '', $code), $ini + ['opcache.preload' => $library, 'opcache.preload_user' => 'root']);
?>
--EXPECT--
caught: Halt(text) 4 true false
status 0
caught: Halt(text) 4 true false
status 0
caught: Halt(text) 4 true false
status 0
caught: Halt(text) 4 true false
status 0
