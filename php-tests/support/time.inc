<?php

/** How many times longer everything may take. It is above 1 only under valgrind. */
define('SLOWDOWN', getenv('USE_ZEND_ALLOC') === '0' ? 10 : 1);

function slowed($time)
{
    return $time * SLOWDOWN;
}

function now_ms()
{
    return hrtime(true) / 1e6;
}

/** The processor time that this process has used. */
function processor_ms()
{
    $used = getrusage();
    return ($used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec']) * 1e3
        + ($used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec']) / 1e3;
}
