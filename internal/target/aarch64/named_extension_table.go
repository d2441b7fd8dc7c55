package aarch64

// addExtensionRows adds the vector instructions of the optional extensions.
func addExtensionRows() {
	addProductRows()
	addCryptoRows()
}

// The shapes of the rows whose vectors always have 16 bytes.
const (
	fullBytes  = size1 << 1
	fullHalves = size2 << 1
	fullWords  = size4 << 1
	fullLongs  = size8 << 1
)

// addProductRows adds those that sum products of narrower lanes, and those of complex numbers.
func addProductRows() {
	const dot, dotByGroup = "<VSd><U=>, <Vn>, <Vm>", "<VSd><U=>, <Vn>, <EGm>[<group>]<Q>"
	like(dotByGroup, byteLanes).with(dotProd).add(eitherSign(encodings{"dot": 0x0F80E000}))

	like(dot+"<Q>", byteLanes).with(i8mm).add(encodings{"usdot": 0x0E809C00})
	like(dotByGroup, byteLanes).with(i8mm).add(encodings{"usdot": 0x0F80F000, "sudot": 0x0F00F000})
	like(dot, fullBytes).with(i8mm).add(encodings{"smmla": 0x4E80A400, "ummla": 0x6E80A400, "usmmla": 0x4E80AC00})

	like(dot+"<Q>", both(size2)).with(bf16).add(encodings{"bfdot": 0x2E40FC00})
	like(dotByGroup, both(size2)).with(bf16).add(encodings{"bfdot": 0x0F40F000})
	like(dot, fullHalves).with(bf16).add(encodings{"bfmmla": 0x6E40EC00, "bfmlalb": 0x2EC0FC00, "bfmlalt": 0x6EC0FC00})
	like("<VSd><U=>, <Vn>"+factor, fullHalves).with(bf16).add(encodings{"bfmlalb": 0x0FC0F000, "bfmlalt": 0x4FC0F000})
	like("<Vd>, <VLn>", both(size2)).with(bf16).add(encodings{"bfcvtn<2>": 0x0EA16800})

	like("<VSd><U=>, <VHn>, <VHm><Q>", both(size2)).with(fp16FML).add(encodings{
		"fmlal": 0x0E20EC00, "fmlsl": 0x0EA0EC00, "fmlal2": 0x2E20CC00, "fmlsl2": 0x2EA0CC00,
	})
	like("<VSd><U=>, <VHn>"+factor+"<Q>", both(size2)).with(fp16FML).add(encodings{
		"fmlal": 0x0F800000, "fmlsl": 0x0F804000, "fmlal2": 0x2F808000, "fmlsl2": 0x2F80C000,
	})

	for _, lanes := range [...]family{like("", realLanes), like("", both(size2)).with(fullFP16)} {
		needs := complexNumbers | lanes.needs
		onLanes(ontoTwo+", #<turn>", lanes.shapes).with(needs).add(encodings{"fcmla": 0x2E00C400})
		onLanes(threeVectors+", #<sideturn>", lanes.shapes).with(needs).add(encodings{"fcadd": 0x2E00E400})
	}
}

func addCryptoRows() {
	like(ontoOne, fullBytes).with(aes).add(encodings{"aese": 0x4E284800, "aesd": 0x4E285800})
	// Processors fuse these with the round before them, but only if they overwrite its result.
	like("<Vd>, <Vn=>", fullBytes).with(aes).add(encodings{"aesmc": 0x4E286800, "aesimc": 0x4E287800})

	like("<FQd><U=>, <Sn>, <Vm>", fullWords).with(sha2).add(encodings{
		"sha1c": 0x5E000000, "sha1p": 0x5E001000, "sha1m": 0x5E002000,
	})
	like("<Sd>, <Sn>", size4).with(sha2).add(encodings{"sha1h": 0x5E280800})
	like("<FQd><U=>, <FQn>, <Vm>", fullWords).with(sha2).add(encodings{"sha256h": 0x5E004000, "sha256h2": 0x5E005000})
	like(ontoTwo, fullWords).with(sha2).add(encodings{"sha1su0": 0x5E003000, "sha256su1": 0x5E006000})
	like(ontoOne, fullWords).with(sha2).add(encodings{"sha1su1": 0x5E281800, "sha256su0": 0x5E282800})

	like("<FQd><U=>, <FQn>, <Vm>", fullLongs).with(sha3).add(encodings{"sha512h": 0xCE608000, "sha512h2": 0xCE608400})
	like(ontoOne, fullLongs).with(sha3).add(encodings{"sha512su0": 0xCEC08000})
	like(ontoTwo, fullLongs).with(sha3).add(encodings{"sha512su1": 0xCE608800})
	like(threeVectors, fullLongs).with(sha3).add(encodings{"rax1": 0xCE608C00})
	like(threeVectors+", #<imm6>", fullLongs).with(sha3).add(encodings{"xar": 0xCE800000})
	like(threeVectors+", <Va>", fullBytes).with(sha3).add(encodings{"eor3": 0xCE000000, "bcax": 0xCE200000})

	like(threeVectors+", <Va>", fullWords).with(sm4).add(encodings{"sm3ss1": 0xCE400000})
	like(ontoOne+", <Em>[<imm2>]", fullWords).with(sm4).add(encodings{
		"sm3tt1a": 0xCE408000, "sm3tt1b": 0xCE408400, "sm3tt2a": 0xCE408800, "sm3tt2b": 0xCE408C00,
	})
	like(ontoTwo, fullWords).with(sm4).add(encodings{"sm3partw1": 0xCE60C000, "sm3partw2": 0xCE60C400})
	like(ontoOne, fullWords).with(sm4).add(encodings{"sm4e": 0xCEC08400})
	like(threeVectors, fullWords).with(sm4).add(encodings{"sm4ekey": 0xCE60C800})
}
