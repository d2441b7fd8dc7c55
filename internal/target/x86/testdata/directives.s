# Sections, symbols, data and call frames.
	.text
	.globl	count, "odd name"
	.type	count, @function
	.set	STEP, 2 * (1 + 3)
count:	.cfi_startproc
	push	%rbx; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbx, 0
	.cfi_remember_state
	lea	table+4(%rip), %rax	/* a comment; nop */
1:	add	$STEP, %ecx	// another
	jz	1f
	jmp	1b
	.p2align 4, 0xcc
1:	jrcxz	2f
2:
	.rept	50
	.if STEP > 4
	bswap	%eax
	inc	%ecx
	.else
	hlt
	.endif
	.endr
	.balign	64, 0x90, 3
	jmp	.+2
	call	.Lhelper
	.cfi_undefined rip
	jmp	1b
	.cfi_restore_state
	pop	%rbx
	.cfi_def_cfa %rsp, 8
	.cfi_restore 3
	ret
	.cfi_endproc
	.size	count, .-count
	.pushsection .rodata
	.balign	8
table:	.long	1b-table, .Lhelper-., 3f-table, -1
3:	.asciz	"a\"b\\\n\x41\101;#", ""
	.byte	'a', '#', 3b-table, 1 << 7, 0x10 | 3, !0, 5 % 3
	.short	1b-count
length = . - 3b
	.quad	length
	.float	1.5, -0.1
	.double	1e100
	.fill	3, 2, 0x1234
	.uleb128 300
	.popsection
	.weak	"odd name"
"odd name":
.Lhelper:
	mov	$length, %eax
3:	jrcxz	3b
	.data
	.globl	pointer, same
	.protected pointer
	.type	pointer, %object
pointer: .quad	table + 1
	.size	pointer, 8
	.set	same, pointer + 4
	.symver	pointer, old@V1
	.skip	5, 7
	.bss
	.globl	zeros
zeros:	.zero	100
	.section .note.example, "a", @note
	.long	0, 0, 1
	.previous
	.zero	4
	.section .note.GNU-stack, "", @progbits
