<?php

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';
require_once __DIR__ . '/../support/files.inc';

/** For a SKIPIF section. The tool is installed, but not enabled. */
function skip_without($tool)
{
    is_file(ini_get('extension_dir') . "/$tool.so") or exit("skip needs $tool");
    extension_loaded($tool) and exit("skip $tool is enabled, so its load order cannot be chosen");
}

/** Runs the code with the tool loaded before the extension, and then after it. Prints the output once if it is the same. */
function in_both_load_orders($tool, $code, $ini = [])
{
    $usual = getenv('PHP_INI_SCAN_DIR');
    $directory = scratch_folder(['tool.ini' => ($tool === 'xdebug' ? 'zend_extension' : 'extension') . "=$tool"]);
    foreach (["$directory:$usual", "$usual:$directory"] as $order) {
        putenv("PHP_INI_SCAN_DIR=$order");
        ob_start();
        run_php($code, $ini);
        $outputs[] = ob_get_clean();
    }
    putenv("PHP_INI_SCAN_DIR=$usual");
    echo implode("but in the other order:\n", array_unique($outputs));
}

/** Code for crowd($action): 1,000 coroutines wait in even() or odd(), and then call the action. It ends on line 3. */
const CROWD = <<<'PHP'
    function even($action) { delay(5); return $action(); }
        function odd($action) { delay(3); return $action(); }
        function crowd($action) { return Async\await_all_or_fail(array_map(fn($n) => spawn($n % 2 ? 'odd' : 'even', $action), range(0, 999))); }
    PHP;
