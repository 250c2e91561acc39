package archives

// trees makes what is packed. Every format can hold "plain", and "rich" is shaped like a packed Python environment.
// A zip of "large" is unpacked while it comes, and its index takes two requests.
const trees = `
mkdir -p plain/bin plain/lib; cd plain
echo tool > bin/tool; : > lib/empty; echo snow > 'lib/雪 %20.txt'
python3 -c 'import random, sys; random.seed(1); noise = random.randbytes(40000); sys.stdout.buffer.write(noise * 3 + random.randbytes(200000))' > lib/noise
seq 100000 > lib/numbers
cd ..; cp -r plain rich; cd rich
long=$(printf '%090d' 0); mkdir -p empty $long; echo deep > $long/$long.txt
ln bin/tool bin/hard; ln -s tool bin/soft; ln -s /usr/bin/python3 bin/python; ln -s lib lib64; ln -s gone dangling
truncate -s 1M sparse; echo middle >> sparse; truncate -s 2M sparse
cd ..; cp -a rich odd; cd odd
mkdir -p $long/$long/$long; echo deeper > $long/$long/$long/$long$long; ln -s $long/$long/$long/$long$long far
mkfifo pipe; touch -d 1960-01-01 old
cd ..; cp -r plain large; cd large
python3 -c 'import random, sys; random.seed(2); sys.stdout.buffer.write(random.randbytes(9 << 20))' > lib/weights
for i in $(seq 1200); do echo $i > lib/$long$long$i; done
cd ..; mkdir latin; echo black > "latin/$(printf 'caf\351')"
`

// helpers are for the scripts of the cases.
const helpers = `
shape() { python3 "$SHAPES" "$1" > "$2"; }
# unindex cuts a zip where its index begins.
unindex() { truncate -s "$(LC_ALL=C grep -abo -m1 $'PK\1\2' "$1" | sed -n '1s/:.*//p')" "$1"; }
# unended writes a tar without the blocks of zeros at its end.
unended() { tar -b1 -cf - "$@" | head -c -1024; }
# lzh compresses its input as SCO's compress -H does.
lzh() { (cd "$SCRATCH"; cat > text; jlha ao5 text.lzh text >&2; shape sco-lzh stream < text.lzh; cat stream); }
`

// archive is made by a script, which runs in a tree and writes $A. Without one, Localize.java makes it.
// Unless it has a cause or is beyond Hadoop, both nodes must unpack it alike.
type archive struct {
	name, tree, script string
	recode             recoder
	// cause is part of Bobbin's refusal. Hadoop refuses too, unless the archive is unsafe.
	cause  string
	unsafe bool
	// beyondHadoop marks one that Hadoop refuses or misreads, and that Bobbin must unpack to its tree.
	beyondHadoop bool
}

var tars = []archive{
	{name: "v7.tar", tree: "plain", script: "tar --format=v7 -cf $A ."},
	{name: "oldgnu.tar", tree: "odd", script: "tar --format=oldgnu --sparse -cf $A ."},
	{name: "gnu.tgz", tree: "odd", script: "tar --format=gnu --sparse --label=volume --owner=big:3000000000 -czf $A ."},
	{name: "ustar.tar", tree: "rich", script: "tar --format=ustar -cf $A *"},
	{name: "pax.tar.gz", tree: "odd", script: "tar --format=pax --sparse --xattrs --label=volume --pax-option=comment=global -czf $A ."},
	{name: "pax-sparse-0.0.tar", tree: "rich", script: "tar --format=pax --sparse-version=0.0 -cf $A ."},
	{name: "pax-sparse-0.1.tar", tree: "odd", script: "tar --format=pax --sparse-version=0.1 -cf $A ."},
	{name: "incremental.tar", tree: "odd", script: "tar --listed-incremental=$SCRATCH/state -cf $A ."},
	{name: "incremental-pax.tar", tree: "rich", script: "tar --format=pax --incremental -cf $A ."},
	{name: "appended.tar", tree: "rich", script: "tar -cf $A . bin/tool; tar -rf $A lib"},
	{name: "absolute.tar", tree: "plain", script: "tar -P --transform=s,^,/, -cf $A bin lib"},
	{name: "no-entries.tar", tree: "plain", script: "tar -cf $A -T /dev/null"},
	{name: "bsdtar.tgz", tree: "odd", script: "bsdtar -czf - . | cat > $A"},
	{name: "bsdtar-v7.tar", tree: "plain", script: "bsdtar --format=v7tar -cf $A ."},
	{name: "bsdtar-gnu.tar", tree: "odd", script: "bsdtar --format=gnutar -cf $A ."},
	{name: "bsdtar-compress.tgz", tree: "rich", script: "bsdtar -cZf - . | cat > $A"},
	{name: "busybox.tgz", tree: "rich", script: "busybox tar -czf $A ."},
	{name: "pax-ustar.tar", tree: "rich", script: "pax -w -x ustar . > $A"},
	{name: "pax-old.tar", tree: "plain", script: "pax -w -x tar . > $A"},
	{name: "cpio-ustar.tar", tree: "rich", script: "find . | cpio -o -H ustar > $A"},
	{name: "cpio-old.tar", tree: "plain", script: "find . | cpio -o -H tar > $A"},
	{name: "7z.tar", tree: "plain", script: "7z a -ttar $A ."},
	{name: "git.tgz", tree: "rich", script: committed + "git archive --format=tgz --prefix=project/ -o $A HEAD"},
	{name: "python-pax.tar", tree: "odd", script: "shape pax $A"},
	{name: "python-gnu.tgz", tree: "odd", script: "shape gnu $A"},
	{name: "old-types.tar", tree: "plain", script: "shape old-types $A"},
	{name: "latin.tar", tree: "latin", script: "tar -cf $A ."},
	{name: "commons.tgz"},

	{name: "no-end.tar", tree: "plain", script: "unended . > $A"},
	{name: "no-end.tgz", tree: "plain", script: "unended . | gzip > $A"},
	{name: "part-of-an-end.tgz", tree: "plain", script: "{ unended .; head -c 100 /dev/zero; } | gzip > $A"},
	{name: "lone-zero-block.tar", tree: "plain", script: "{ unended bin; head -c 512 /dev/zero; echo signed; } > $A"},
	{name: "joined.tgz", tree: "plain", script: "{ tar -czf - bin; tar -czf - -T /dev/null; } > $A"},
	{name: "members.tgz", tree: "plain", script: "{ unended bin | gzip; gzip < /dev/null; tar -czf - lib; } > $A"},
	{name: "garbage-within.tgz", tree: "plain", script: "{ tar -cf - .; echo signed; } | gzip > $A"},
	{name: "garbage-after.tgz", tree: "plain", script: "{ tar -czf - .; echo signed; } > $A"},
	{name: "zeros-after.tgz", tree: "plain", script: "{ tar -czf - .; head -c 1000 /dev/zero; } > $A"},
	{name: "compress.tar.gz", tree: "rich", script: "tar -cf - . | compress > $A"},
	{name: "compress-12.tgz", tree: "rich", script: "tar -cf - . | compress -b12 > $A"},
	{name: "compress-10.tgz", tree: "rich", script: "tar -cf - . | compress -b10 > $A"},
	{name: "pack.tgz", tree: "plain", script: "tar -cf $A .", recode: packed},
	{name: "pack-of-zeros.tgz", tree: "plain", script: "tar -cf $A -T /dev/null", recode: packed},
	{name: "lzh.tgz", tree: "rich", script: "tar -cf - . | lzh > $A"},
	{name: "mixed-members.tgz", tree: "plain", script: "{ unended bin | gzip; tar -cf - lib | compress -f; } > $A"},
	{name: "zipped-tar.tgz", tree: "plain", script: "tar -cf - . | zip -q | cat > $A"},
	{name: "stored-tar.tgz", tree: "plain", script: "tar -cf $SCRATCH/a.tar .; zip -q0j $SCRATCH/a.zip $SCRATCH/a.tar; mv $SCRATCH/a.zip $A"},

	{name: "plain.tgz", tree: "plain", script: "tar -cf $A .", beyondHadoop: true},
	{name: "gzip.tar", tree: "plain", script: "tar -czf $A .", beyondHadoop: true},

	{name: "bzip2.tar.gz", tree: "plain", script: "tar -cjf $A bin", cause: "is compressed by bzip2"},
	{name: "bzip2.tar", tree: "plain", script: "tar -cjf $A .", cause: "is compressed by bzip2"},
	{name: "xz.tgz", tree: "plain", script: "tar -cJf $A bin", cause: "is compressed by xz"},
	{name: "zstd.tgz", tree: "plain", script: "tar --zstd -cf $A .", cause: "is compressed by zstd"},
	{name: "twice.tgz", tree: "plain", script: "tar -czf - bin | gzip > $A", cause: "what that holds is compressed by gzip"},
	{name: "zip.tgz", tree: "plain", script: "zip -qr - . > $A", cause: "is a zip archive"},
	{name: "cpio.tgz", tree: "plain", script: "find . | cpio -o -H newc | gzip > $A", cause: "is a cpio archive"},
	{name: "text.tgz", tree: "plain", script: "echo text | gzip > $A", cause: "is no tar archive"},
	{name: "page.tar", tree: "plain", script: "echo '<html>Not found</html>' > $A", cause: "is a web page"},
	{name: "empty.tgz", tree: "plain", script: ": > $A", cause: "is empty"},
	{name: "cut.tar", tree: "plain", script: "tar -cf $A lib; truncate -s 5000 $A", cause: "truncated"},
	{name: "cut.tgz", tree: "plain", script: "tar -czf $A lib; truncate -s 5000 $A", cause: "truncated"},
	{name: "cut-pack.tgz", tree: "plain", script: "tar -cf $A lib/noise", recode: packed.cutAt(50000), cause: "truncated"},
	{name: "cut-lzh.tgz", tree: "plain", script: "tar -cf - lib/noise | lzh > $A; truncate -s 50000 $A", cause: "truncated"},
	{name: "outside.tar", tree: "plain", script: "tar -P --transform=s,^,../, -cf $A bin/tool", cause: "leads outside"},
	{name: "second-volume.tar", tree: "plain", script: "tar -M -L 200 -c -f $SCRATCH/first -f $A lib/noise", cause: "earlier volume"},

	// Hadoop overlooks gzip's failures, and can make devices only if it runs as root.
	{name: "no-checksum.tgz", tree: "plain", script: "tar -czf $A .; truncate -s -8 $A", cause: "truncated", unsafe: true},
	{name: "device.tar", tree: "plain", script: "tar -cf $A -C /dev null", cause: "cannot hold a device", unsafe: true},
}

const committed = "export GIT_DIR=$SCRATCH GIT_WORK_TREE=$PWD; git init -q; git add .; git -c user.name=a -c user.email=a@a.test commit -qm a; "

var zips = []archive{
	{name: "info.zip", tree: "rich", script: "zip -qry $A ."},
	{name: "stored.zip", tree: "rich", script: "zip -qry0 $A ."},
	{name: "zip64.zip", tree: "rich", script: "zip -qry -fz $A ."},
	{name: "streamed.zip", tree: "plain", script: "zip -qr - bin/tool lib/numbers | cat > $A"},
	{name: "dos.zip", tree: "plain", script: "zip -qrk $A bin"},
	{name: "bzip2.zip", tree: "plain", script: "zip -qr -Z bzip2 $A ."},
	{name: "commented.zip", tree: "plain", script: "echo remark | zip -qrz $A ."},
	{name: "bsdtar.zip", tree: "plain", script: "bsdtar --format=zip -cf - * | cat > $A"},
	{name: "7z.zip", tree: "plain", script: "7z a -tzip $A ."},
	{name: "deflate64.zip", tree: "plain", script: "7z a -tzip -mm=Deflate64 $A ."},
	{name: "shrink.zip", tree: "rich", script: "zip -qry0 $A .", recode: shrunk},
	{name: "implode.zip", tree: "plain", script: "zip -qr0 $A .", recode: imploded(0)},
	{name: "implode-8k.zip", tree: "plain", script: "zip -qr0 $A .", recode: imploded(largeWindow)},
	{name: "implode-literals.zip", tree: "plain", script: "zip -qr0 $A .", recode: imploded(codedLiterals)},
	{name: "implode-8k-literals.zip", tree: "rich", script: "zip -qry0 $A .", recode: imploded(largeWindow | codedLiterals)},
	{name: "git.zip", tree: "rich", script: committed + "git archive -o $A HEAD"},
	{name: "python.zip", tree: "plain", script: "shape zip $A"},
	{name: "python-bzip2.zip", tree: "plain", script: "shape zip-bzip2 $A"},
	{name: "python-piped.zip", tree: "plain", script: "shape zip-piped $A"},
	{name: "python-piped-64.zip", tree: "plain", script: "shape zip-piped-64 $A"},
	{name: "backslashes.zip", tree: "plain", script: "shape zip-backslashes $A"},
	{name: "backslashes.jar", tree: "plain", script: "shape zip-backslashes $A"},
	{name: "wrapped-size.zip", tree: "plain", script: "shape zip-wrapped-size $A"},
	{name: "followed-links.zip", tree: "plain", script: "shape zip-followed-links $A"},
	{name: "tool.jar", tree: "plain", script: "jar -cMf $A ."},
	{name: "commons.zip"},
	{name: "commons-zip64.zip"},

	{name: "no-index.zip", tree: "plain", script: "zip -qr $A .; unindex $A"},
	{name: "no-index.jar", tree: "plain", script: "shape zip-piped $A; unindex $A"},
	{name: "no-index-64.zip", tree: "plain", script: "shape zip-piped-64 $A; unindex $A"},
	{name: "no-index-deflate64.zip", tree: "plain", script: "7z a -tzip -mm=Deflate64 $A .; unindex $A"},
	{name: "no-index-bzip2.zip", tree: "plain", script: "zip -qr -fz -Z bzip2 $A .; unindex $A"},
	{name: "no-index-shrink.zip", tree: "plain", script: "zip -qr0 $A .", recode: shrunk.withoutIndex()},
	{name: "no-index-implode.zip", tree: "plain", script: "zip -qr0 $A .", recode: imploded(largeWindow).withoutIndex()},
	{name: "no-end.jar", tree: "plain", script: "jar -cMf $A .; truncate -s -22 $A"},
	{name: "joined.zip", tree: "plain", script: "zip -qr $A bin; zip -qr $SCRATCH/b.zip lib; cat $SCRATCH/b.zip >> $A"},
	{name: "padded.zip", tree: "plain", script: "zip -qr $A .; truncate -s 2M $A"},
	{name: "prefixed.zip", tree: "plain", script: "zip -qr $SCRATCH/a.zip .; echo '#!/bin/sh' | cat - $SCRATCH/a.zip > $A"},

	{name: "large.zip", tree: "large", script: "zip -qr $A ."},
	{name: "large.jar", tree: "large", script: "jar -cMf $A ."},
	{name: "large-64.zip", tree: "large", script: "zip -qr -fz $A ."},
	{name: "large-no-index.zip", tree: "large", script: "zip -qr $A .; unindex $A"},
	{name: "large-joined.zip", tree: "large", script: "zip -qr $A lib; zip -qr $SCRATCH/b.zip bin; cat $SCRATCH/b.zip >> $A"},
	{name: "large-padded.zip", tree: "large", script: "zip -qr $A .; truncate -s +1M $A"},
	{name: "large-cut.zip", tree: "large", script: "zip -q $A lib/weights; truncate -s 8500K $A", cause: "truncated"},

	{name: "prefixed.jar", tree: "plain", script: "zip -qr $SCRATCH/a.zip .; echo '#!/bin/sh' | cat - $SCRATCH/a.zip > $A", beyondHadoop: true},
	{name: "piped-stored.zip", tree: "plain", script: "shape zip-piped-stored $A", beyondHadoop: true},
	{name: "shrink.jar", tree: "plain", script: "zip -qr0 $A .", recode: shrunk, beyondHadoop: true},
	{name: "latin.zip", tree: "latin", script: "zip -qr $A .", beyondHadoop: true},
	{name: "latin.jar", tree: "latin", script: "zip -qr $A .", beyondHadoop: true},

	{name: "password.zip", tree: "plain", script: "zip -qr -P secret $A .", cause: "encrypted with a password"},
	{name: "aes.zip", tree: "plain", script: "7z a -tzip -psecret -mem=AES256 $A .", cause: "encrypted with a password"},
	{name: "lzma.zip", tree: "plain", script: "shape zip-lzma $A", cause: "LZMA"},
	{name: "7z-format.zip", tree: "plain", script: "7z a -t7z $A .", cause: "is a 7z archive"},
	{name: "tgz.zip", tree: "plain", script: "tar -czf $A .", cause: "is compressed by gzip"},
	{name: "empty.jar", tree: "plain", script: ": > $A", cause: "is empty"},
	{name: "text.jar", tree: "plain", script: "seq 100 > $A", cause: "is no zip archive"},
	{name: "cut.zip", tree: "plain", script: "zip -qr $A lib; truncate -s 5000 $A", cause: "truncated"},

	// Hadoop unpacks another zip from within the first, and checks no sum in the second.
	{name: "tar.zip", tree: "plain", script: "zip -qr $SCRATCH/a.zip bin; tar -C $SCRATCH -cf $A a.zip", cause: "is a tar archive", unsafe: true},
	{name: "damaged.zip", tree: "plain", script: "zip -q0 $SCRATCH/a.zip lib/numbers; sed s/^99999$/99990/ $SCRATCH/a.zip > $A", cause: "corrupt", unsafe: true},
}
