# The processes below this one, from /proc.
package Processes;
use v5.26;
use warnings;
use POSIX ();

my %PRCTL_CALL = (x86_64 => 157, aarch64 => 167);
my ($PR_SET_DUMPABLE, $PR_SET_CHILD_SUBREAPER) = (4, 36);

sub prctl {
    my ($setting, $value) = @_;
    my $call = $PRCTL_CALL{ (POSIX::uname())[4] } // return;
    return syscall $call, $setting, $value, 0, 0, 0;
}

# Orphans of the job become our children, so they can still be told from others' processes.
sub adopt_orphans { return prctl($PR_SET_CHILD_SUBREAPER, 1) }

sub forbid_core_dump { return prctl($PR_SET_DUMPABLE, 0) }

# A file under /proc/PID; empty if the process has gone.
sub describe {
    my ($pid, $name) = @_;
    open my $file, '<', "/proc/$pid/$name" or return '';
    my $text = do { local $/ = undef; <$file> };
    close $file;
    return $text // '';
}

# Tells a process from a later one with the same id.
sub start_time {
    my ($pid) = @_;
    return describe($pid, 'stat') =~ /.*\) (?:\S+ ){19}([0-9]+)/s ? $1 : '';
}

sub has_pending {
    my ($pid, $number) = @_;
    my ($mask) = describe($pid, 'status') =~ /^ShdPnd:\s*\w*(\w{8})$/m;
    return hex($mask // 0) >> ($number - 1) & 1;
}

# Leaves out the given processes, and all below them.
sub descendants {
    my @earlier_children = @_;
    my %left_out = map { $_ => 1 } @earlier_children;
    my %children;
    opendir my $proc, '/proc' or return;
    for my $pid (grep { /\A[0-9]+\z/ && !$left_out{$_} } readdir $proc) {
        push @{ $children{$1} }, $pid if describe($pid, 'stat') =~ /.*\) \S ([0-9]+)/s;
    }
    my @found = ($$);
    for (my $next = 0; $next < @found; $next++) {
        push @found, @{ delete $children{ $found[$next] } // [] };
    }
    return @found[ 1 .. $#found ];
}

1;
