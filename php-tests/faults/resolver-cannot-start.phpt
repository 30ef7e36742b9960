--TEST--
A look-up whose resolver cannot start fails as temporary and leaves descriptor 0 open, and the next one works
--EXTENSIONS--
pcntl
--FILE--
<?php
require __DIR__ . '/../io/sandbox.inc';
require __DIR__ . '/../support/child.inc';
require __DIR__ . '/../support/files.inc';

putenv('LD_PRELOAD=' . compile_library(__DIR__ . '/failing_resolver.c'));
run_php('$name = ' . var_export(slow_name(0), true) . ';' . <<<'PHP'
    $input = readlink('/proc/self/fd/0');
    $company = spawn(delay(...), 60000);
    // The sandbox has mounted this file on /etc/resolv.conf.
    foreach (['before' => '', 'failing' => '=resolv.conf', 'afterwards' => ''] as $phase => $value) {
        putenv("SPOILED_RESOLV_CONF$value");
        show($phase, dns_check_record($name, 'A'), getmxrr($name, $hosts), dns_get_record($name, DNS_TXT)[0]['txt'] ?? false);
        show('same input', @readlink('/proc/self/fd/0') === $input);
    }
    $company->cancel();
    PHP);
?>
--EXPECT--
before: true true "done"
same input: true
Warning: dns_get_record(): A temporary server error occurred.
failing: false false false
same input: true
afterwards: true true "done"
same input: true
status 0
