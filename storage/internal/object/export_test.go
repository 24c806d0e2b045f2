package object

const BlockBytes = blockBytes
